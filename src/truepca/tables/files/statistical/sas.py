"""Read SAS data sets and transport files."""

from truepca.tables.choices import ColumnChoice
from truepca.tables.files.origin import File
from truepca.tables.files.statistical.clocks import BARE_NUMBER, Clock
from truepca.tables.files.statistical.dataset import Dataset, read_contents

ORIGIN = "1960-01-01"
_ISO = r"(?:[BE]|IS|ND)8601"
_DAYS = (
    r"DATE|DAY|DOWNAME|JULDAY|JULIAN|PDJUL[GI]|MONNAME|MONTH|MONYY|QTRR?|YEAR|YYMON|WEEKDAY|(?:WEEK|WORD)DAT[EX]"
    r"|(?:YY)?WEEK[UVW]|(?:DDMMYY|MMDDYY|YYMMDD|MMYY|YYMM|YYQR?)[BCDNPSZ]?"
    rf"|{_ISO}DA|NLDATE[A-Z]*|[A-Z]{{3}}DF(?:DD|DE|DN|DWN|MN|MY|WDX|WKX)|H(?:EB)?DATE|MINGUO|NENGO|JDATE[A-Z]*|JNENGO"
)
_SECONDS = (
    r"DATETIME|DATEAMPM|MDYAMPM|DT(?:DATE|MONYY|WKDATX|WEEKV|YEAR|YYQC)"
    rf"|{_ISO}(?:D[NTXZ]|LX)|NLDATM[A-Z]*|[A-Z]{{3}}DFDT"
)
_TIMES = rf"TIME|TIMEAMPM|TOD|HHMM|HOUR|MMSS|{_ISO}(?:T[MXZ]|LZ)|NLTIM[A-Z]*"
_CLOCKS = {_SECONDS: Clock(ORIGIN, "s", "s"), _DAYS: Clock(ORIGIN, "D", "D"), _TIMES: BARE_NUMBER}


def open_sas7bdat(file: File, request: ColumnChoice) -> Dataset:
    """Return a SAS data set as a source."""
    return Dataset(file, request, read_contents("read_sas7bdat", file, request), _CLOCKS)


def open_xport(file: File, request: ColumnChoice) -> Dataset:
    """Return a SAS transport file as a source."""
    return Dataset(file, request, read_contents("read_xport", file, request), _CLOCKS)
