from gitstore.git.remotes import urls_by_remote


def test_a_remotes_urls_are_those_that_git_gives_for_it(team):
    clone = team.clone("partial", "--filter=blob:none")
    for line in (
        ("remote.up/stream.url", "../a folder (push)"),
        ("remote.two.url", "short:one"),
        ("remote.two.url", "short:two [x]"),
        ("url.https://example.com/.insteadOf", "short:"),
        ("remote.apart.url", "../read.git"),
        ("remote.apart.pushurl", "../write.git"),
        ("remote.apart.pushurl", "../write.git"),
        ("remote.bare.prune", "true"),
    ):
        clone.git("config", "--add", *line)
    found = urls_by_remote(clone.ws.log.repo)
    assert [*found] == clone.git("remote").split()
    for name, urls in found.items():
        assert urls.fetch == clone.git("remote", "get-url", name)
        pushed_to = clone.git("remote", "get-url", "--push", "--all", name).split("\n")
        assert urls.push == [*dict.fromkeys(pushed_to)]
