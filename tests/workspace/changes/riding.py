"""Pull requests on a bare remote, and the change files that ride in them."""

FOLDER = ".nxs/changes"


def files(clone):
    return sorted((clone / FOLDER).glob("*.md"))


def propose(clone, branch):
    clone.git("switch", "-qC", branch)
    clone.commit(branch)
    clone.git("push", "-qf", "origin", branch)


def merge(team, branch, edit=None):
    """As a forge does, in a clone that knows nothing of nxs. A reviewer may `edit` first."""
    desk = team.clone(f"desk-{len([*team.root.glob('desk-*')])}")
    desk.git("merge", "-q", "--squash", f"origin/{branch}")
    if edit:
        edit(desk)
    desk.commit(f"Merge {branch}")
    desk.git("push", "-q")


def replacing(old, new):
    def edit(clone):
        (file,) = [file for file in files(clone) if old in file.read_text()]
        file.write_text(file.read_text().replace(old, new))

    return edit


def striking(key):
    return lambda clone: next((clone / FOLDER).glob(f"{key}-*")).unlink()


def to_main(*clones):
    for clone in clones:
        clone.git("switch", "-q", "main")
        clone.git("pull", "-q", "--ff-only")
