"""`web`: the page."""

from contextlib import suppress

import click

from deskmate.cli.app import App, pass_app
from deskmate.settings import load_settings


@click.command()
@click.option("--port", type=click.IntRange(1, 65_535), help="By default any that is free.")
@click.option("--no-browser", is_flag=True, help="Only print the address.")
@pass_app
def web(app: App, port: int | None, no_browser: bool) -> None:
    """Open Deskmate as a page in your browser. Ctrl-C ends it."""
    from deskmate.web.launch import serve
    from deskmate.web.site import Site

    if app.dry_run or app.yes:
        raise click.UsageError("The page asks for each approval itself. Leave out --dry-run and --yes.")
    tools = list(app.assistant().tools)
    site = Site(lambda: load_settings(app.env_file), app.workspace, tools, app.provider, app.model)
    with suppress(KeyboardInterrupt):
        serve(site, port or 0, click.echo, browser=not no_browser)
