"""The verbs that keep a pair's record in the log, and the doctor, which rehearses that."""

from pathlib import Path

import click

from gitstore.pair import doctor
from gitstore.pair.record.archive import archive, restore
from gitstore.pair.record.store import PairStore, location

from .. import output
from .verb import emit, open_store, show, verb


@verb("archive", "export", "export --as export-may")
@click.argument("store")
@click.option("--as", "slug", metavar="SLUG", help="Archive under another slug.")
@click.option("--force", is_flag=True, help="Replace what another clone archived.")
@click.option("--allow-secret", is_flag=True, help="Even text that looks like a credential.")
@click.option(
    "--cleaned",
    multiple=True,
    metavar="PATH",
    help="An erased document that is fit to share again.",
)
def archive_command(
    store: str, slug: str | None, force: bool, allow_secret: bool, cleaned: tuple[str, ...]
) -> int:
    """Add the store's documents to the log. `nxs sync` carries them."""
    opened = open_store(store)
    return show(archive(opened, slug, allow_secret=allow_secret, force=force, cleaned=cleaned))


@verb("restore", "export", "export --store ~/pairs/export-copy")
@click.argument("slug")
@click.option("--store", "folder", metavar="DIR", help="Put the store here.")
def restore_command(slug: str, folder: str | None) -> int:
    """Rebuild an archived store. No text of yours is overwritten."""
    return show(restore(PairStore(location(slug, folder), output.warn), slug, Path.cwd()))


@verb("doctor", "", "export")
@click.argument("store", required=False)
def doctor_command(store: str | None) -> int:
    """Check what a pair needs. Exits 1 if something is missing."""
    findings = doctor.examine(Path.cwd(), open_store(store) if store else None, output.warn)
    ok = all(finding.level != "fail" for finding in findings)
    emit(
        {"ok": ok, "checks": findings},
        "\n".join(f"{each.level:4}  {each.check}: {each.detail}" for each in findings),
    )
    return 0 if ok else 1
