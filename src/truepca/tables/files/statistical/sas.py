"""Read SAS data sets and transport files."""

import io
import re

from truepca.tables.choices import ColumnChoice
from truepca.tables.files.origin import File, locate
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
RELEASE_AT = slice(216, 240)  # the bytes of the header in which the release and its host stand, however aligned
# ReadStat refuses a release such as `7.01` or `9.0101B2`. It takes `9.0000M0` for the work of Stat/Transfer, whose rows
# are not aligned, and so garbles the rows of SAS 9.0 itself. Only SAS names an edition of Windows after the release.
_MISREAD_RELEASE = re.compile(rb"(?<=[789]\.)(?!\d{4}M\d)[ -~]{6}|(?<=9\.)0000M0(?=XP_|NET_|WIN_)")


def open_sas7bdat(file: File, request: ColumnChoice) -> Dataset:
    """Return a SAS data set as a source."""
    return Dataset(file, request, read_contents("read_sas7bdat", _with_usual_release(file), request), _CLOCKS)


def _with_usual_release(file: File) -> File:
    """Return the file, or a copy that names a usual release if its own would mislead ReadStat."""
    odd = _MISREAD_RELEASE.search(file.head, RELEASE_AT.start, RELEASE_AT.stop)
    if odd is None:
        return file
    with file.open() as (stream, _):
        copy = io.BytesIO(stream.read())
    copy.getbuffer()[slice(*odd.span())] = b"0101M0"
    copy.name = file.name
    return locate(copy)[0]


def open_xport(file: File, request: ColumnChoice) -> Dataset:
    """Return a SAS transport file as a source."""
    return Dataset(file, request, read_contents("read_xport", file, request), _CLOCKS)
