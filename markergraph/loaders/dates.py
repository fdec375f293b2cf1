"""Gene symbols that a spreadsheet has turned into dates."""

import re
from datetime import date, timedelta

STEMS = {2: ["FEB"], 3: ["MARCH", "MARC"], 4: ["APR"], 9: ["SEPT", "SEP"], 10: ["OCT"], 12: ["DEC"]}
MONTHS = {"FEB": 2, "MAR": 3, "MRZ": 3, "MÄR": 3, "APR": 4, "SEP": 9, "SEPT": 9}
MONTHS |= {"OCT": 10, "OKT": 10, "DEC": 12, "DEZ": 12}
_MONTH = "|".join(MONTHS)
FORMS = (
    rf"(?P<day>\d\d?)(?:[-/ .]|\. )(?P<month>{_MONTH})\.?(?:[-/ ](?P<year>\d+))?",
    rf"(?P<month>{_MONTH})[-/ ](?P<day>\d\d)",
    r"(?P<year>\d{4})[-/](?P<month>\d\d?)[-/](?P<day>\d\d?)(?:[ T]00:00:00)?",
    r"(?P<either>\d\d?)[-/.](?P<day>\d\d?)[-/.](?P<year>(?:19|20)\d\d)",
    r"(?P<either>\d\d?)/(?P<day>\d\d?)/(?P<year>\d\d)",
)
DATE = re.sub(r"\?P<\w+>", "?:", "|".join(FORMS))
# Days since 1900, from 2000 to 2036: how a date looks once its format is lost.
SERIAL = r"3[6-9]\d{3}|4\d{4}"


def symbols_behind(written: str) -> list[str]:
    """Every symbol that could have become this date, which is given in capitals."""
    if written.isdigit():
        written = str(date(1899, 12, 30) + timedelta(int(written)))
    found = next(filter(None, (re.fullmatch(form, written) for form in FORMS)), None)
    if found is None:
        return []
    parts = {
        name: MONTHS.get(part) or int(part[-4:]) for name, part in found.groupdict().items() if part
    }
    if "either" in parts:
        readings = [(parts["either"], parts["day"]), (parts["day"], parts["either"])]
    else:
        readings = [(parts["month"], parts["day"])]
    # Some spreadsheets take SEPT2 for September 2002, and show the first of that month.
    if "year" in parts:
        readings += [(month, parts["year"] % 100) for month, day in readings if day == 1]
    return [f"{stem}{number}" for month, number in readings for stem in STEMS.get(month, [])]
