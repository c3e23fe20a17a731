"""Small FCC and FEC tables with invented rows, in the layouts in which they are published."""

import io
import zipfile

# Call sign, service in CDBS and in LMS, city, state, network, market.
_STATIONS = """\
WAAA-TV|DT|DTV|DAYTON|OH|NBC|DAYTON
WBBB|DT|DTV|DAYTON|OH|MY NETWORK TV|DAYTON
WBBB|AM|AM|DAYTON|OH||
WBBB-FM|FM|FM|XENIA|OH||
KAAA|DT|DTV|RENO|NV|CBS|RENO
KCCC|DT|DTV|STOCKTON|CA|ABC|SACRAMNTO-STKTON-MODESTO
WHX-TV|DT|DTV|YORK|PA|CBS|HARRISBURG-LNCSTR-LEB-YORK
WGHX|DT|DTV|HIGH POINT|NC|FOX|GREENSBORO-H.POINT-W.SALEM
WMMM|DT|DTV|PORTLAND|ME|ABC|PORTLAND-AUBURN
WNNN|DT|DTV|BOSTON|MA|ABC|BOSTON (MANCHESTER)
WLLL-LD|LD|LPD|DAYTON|OH||
WRRR-CD|DC|DCA|CAÑON|OH||
WEST|AM|AM|EASTON|PA||
"""
STATIONS = [line.split("|") for line in _STATIONS.splitlines()]
LMS_HEADER = (
    "active_ind|callsign|community_served_city|community_served_state|facility_id|facility_status"
    "|network_affiliation|nielsen_dma_rank|service_code|^|\n"
)


def cdbs():
    rows = [
        {0: city, 1: state, 5: call, 10: service, 11: "NY", 14: str(number), 16: "LICEN"}
        | {26: network, 27: market}
        for number, (call, service, _, city, state, network, market) in enumerate(STATIONS, 1)
    ]
    rows.append({0: "GONE", 1: "TX", 5: "KZZZ", 10: "DT", 14: "99", 16: "LICAN"})
    lines = ("|".join(row.get(place, "") for place in range(30)) + "|^|\r\n" for row in rows)
    return "".join(lines).encode("latin-1")


def lms():
    rows = [
        f"Y|{call}|{city}|{state}|{number}|LICEN|{network}|{market.title()}|{service}|^|\n"
        for number, (call, _, service, city, state, network, market) in enumerate(STATIONS, 1)
    ]
    text = "".join([LMS_HEADER, *rows, "N|KZZZ|GONE|TX|99|LICEN|A line\nbreak||DTV|^|\n"])
    return text.replace("Sacramnto-Stkton", "Sacramento-Stockton").encode("latin-1")


def zipped(name, data):
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr(name, data)
    return packed.getvalue()


def expenditure(candidate, kind, amount, *, election="G2020", day="10012020", memo=""):
    """A row of itpas2.txt for Brighter Bridges Action."""
    cells = {0: "C00000003", 3: election, 5: kind, 7: 'A "FIRM', 13: day, 14: str(amount)}
    cells |= {16: candidate, 19: memo}
    return "|".join(cells.get(place, "") for place in range(22)) + "\n"
