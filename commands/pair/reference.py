"""The verbs that explain the workflow."""

from pathlib import Path

import click

from gitstore.pair.agents import skill
from gitstore.pair.record import texts, worktree

from .verb import emit, show, verb


@verb("guide", "master")
@click.argument("role", type=click.Choice(texts.ROLES))
def guide_command(role: str) -> None:
    """Print the guide for a role."""
    text = texts.guide(role)
    emit({"role": role, "text": text}, text.rstrip())


@verb("template", "report")
@click.argument("name", type=click.Choice(texts.TEMPLATES))
def template_command(name: str) -> None:
    """Print the form of a document."""
    text = texts.template(name)
    emit({"name": name, "text": text}, text.rstrip())


@verb("install-skill", "", "--project")
@click.option("--project", is_flag=True, help="In this repository instead of your home folder.")
@click.option("--force", is_flag=True, help="Replace another skill of the same name.")
def install_skill_command(project: bool, force: bool) -> int:
    """Put the role guides where the agents look for skills."""
    return show(skill.install(worktree.find_root(Path.cwd()) if project else None, force=force))


@verb("help", "")
@click.pass_context
def help_command(ctx: click.Context) -> None:
    """List the verbs."""
    text = (ctx.parent or ctx).get_help()
    emit({"text": text}, text)
