"""Tools for looking things up. Every answer is real: a service that cannot be reached is an error."""

import html
import re
from typing import Any
from urllib.parse import quote

import requests

from deskmate.desk import current_desk, tool
from deskmate.errors import BadArgument, DeskmateError
from deskmate.network import http_session
from deskmate.text import one_line, shorten
from deskmate.toolkit import Effect, Media
from deskmate.version import __version__

WEATHER_URL = "https://wttr.in"
PAPERS_URL = "https://api.crossref.org/works"


@tool(Effect.READS)
def calculate(expression: str) -> str:
    """Work out arithmetic exactly, rather than in your head. Angles are in radians, and log is natural.

    Args:
        expression: Numbers, + - * / ** and functions: "sqrt(144) + pi" or "mean([2, 5])".

    Returns:
        The value.
    """
    from deskmate.maths.arithmetic import evaluate

    return evaluate(expression)


@tool(Effect.READS)
def unit_convert(value: float, from_unit: str, to_unit: str) -> str:
    """Convert between units, such as eV to J, nm to A (ångström) or K to C.

    Args:
        value: The amount: 2.5.
        from_unit: Its unit: "km/h".
        to_unit: The unit wanted: "m/s".

    Returns:
        The quantity in both units.
    """
    from deskmate.maths.units import convert

    return convert(value, from_unit, to_unit)


@tool(Effect.READS)
def get_weather(city: str) -> str:
    """Get the current weather from wttr.in.

    Args:
        city: The place: "Lisbon" or "Cambridge, UK".

    Returns:
        The place found, and its weather.
    """
    if not re.match(r"\w", city.strip()) or len(city) > 100:  # Other first signs are commands to wttr.in.
        raise BadArgument('Give the name of a place, such as "Lisbon".')
    current_desk().send(city, to="wttr.in")
    response = _get("wttr.in", f"{WEATHER_URL}/{quote(city.strip(), safe='')}", {"format": "j1"})
    if _place_is_unknown(response):
        raise DeskmateError(f'wttr.in does not know "{one_line(city)}". Check the spelling, or add the country.')
    try:
        reply = response.json()
        now, area = reply["current_condition"][0], reply["nearest_area"][0]
        place = f"{area['areaName'][0]['value'].strip()}, {area['country'][0]['value'].strip()}"
        sky = now["weatherDesc"][0]["value"].strip()
        return shorten(f"{place}: {sky}, {now['temp_C'].strip()} °C, humidity {now['humidity'].strip()}%", 300)
    except (ValueError, LookupError, TypeError, AttributeError):
        raise DeskmateError("wttr.in sent something other than a weather report. Try again later.") from None


@tool(Effect.READS)
def search_papers(query: str, limit: int = 5) -> str:
    """Search Crossref for papers.

    Args:
        query: Topic, title or authors: "perovskite solar cell stability".
        limit: From 1 to 20.

    Returns:
        Titles, authors, years and DOIs.
    """
    if not query.strip() or len(query) > 500 or not 1 <= limit <= 20:
        raise BadArgument("Give a query of up to 500 characters, and a limit from 1 to 20.")
    current_desk().send(query, to="Crossref")
    wanted = {"query.bibliographic": query, "rows": str(limit), "select": "title,author,issued,DOI"}
    response = _get("Crossref", PAPERS_URL, wanted)
    try:
        papers = [_citation(item) for item in response.json()["message"]["items"]]
    except (ValueError, LookupError, TypeError, AttributeError):
        raise DeskmateError("Crossref sent something other than a list of papers. Try again later.") from None
    if not papers:
        raise DeskmateError(f'Crossref found no paper for "{shorten(query, 80)}". Try other words.')
    return "\n".join(papers)


@tool(Effect.READS)
def read_link(url: str, part: int = 1, pages: str = "") -> str | Media:
    """Read a web page or online PDF.

    Args:
        url: Its address.
        part: As in read_file.
        pages: Likewise.

    Returns:
        Its text and links.
    """
    from deskmate.links.reading import read

    return read(current_desk(), url, part, pages)


def _get(service: str, url: str, parameters: dict[str, str]) -> requests.Response:
    try:
        with http_session(url, private=False) as session:
            response = session.get(
                url, params=parameters, headers={"User-Agent": f"Deskmate/{__version__}"}, timeout=(5, 20)
            )
    except requests.RequestException:
        raise DeskmateError(
            f"{service} cannot be reached. This computer may be offline.", for_model="Do not make up an answer."
        ) from None
    if response.status_code == 429:
        raise DeskmateError(f"{service} is limiting requests (HTTP 429). Try again in a minute.")
    if response.status_code != 200 and not _place_is_unknown(response):
        raise DeskmateError(f"{service} answered with HTTP {response.status_code}. Try again later.")
    return response


def _place_is_unknown(response: requests.Response) -> bool:
    """wttr.in says so with a 500, a 404, or even a 200."""
    return response.status_code == 404 or bool(
        re.search("location not found|^unknown location", response.text[:300], re.I)
    )


def _citation(item: dict[str, Any]) -> str:
    """Only the DOI is sure to be there. An author may be an organisation, and a title may hold markup."""
    title = re.sub(r"</?[a-zA-Z][^<>]*>", "", html.unescape((item.get("title") or ["Untitled"])[0]))
    authors = [
        author.get("name") or f"{author.get('given', '')} {author.get('family', '')}"
        for author in item.get("author", [])
    ]
    names = ", ".join(map(one_line, authors[:3])) + (" et al." if len(authors) > 3 else "")
    year = next(iter(item.get("issued", {}).get("date-parts", [[]])[0]), None)
    return (
        f"{shorten(title, 300)} · {names or 'no author listed'} · {year or 'no year'} · https://doi.org/{item['DOI']}"
    )
