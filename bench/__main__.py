"""`make bench`: prints each figure beside its target, and exits 1 if one is missed."""

import argparse
import asyncio
import sys

from bench.everyday import everyday
from bench.growth import burst, finished, waiting
from bench.remote import remote
from bench.report import Report
from bench.size import size
from bench.wide import wide

_PARTS = {part.__name__: part for part in (everyday, finished, waiting, burst, wide, remote, size)}

parser = argparse.ArgumentParser(description="Keep the machine otherwise idle.")
parser.add_argument("--only", action="append", choices=_PARTS)
report = Report()
for name in parser.parse_args().only or _PARTS:
    asyncio.run(_PARTS[name](report))
sys.exit(1 if report.misses else 0)
