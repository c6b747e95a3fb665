"""python3 -m reference STATEMENT PROOF: status 0 if the proof is accepted, and 1 if not."""

import argparse
import sys
from pathlib import Path

from .proof import Rejected
from .statement import load
from .verifier import verify


def main() -> int:
    parser = argparse.ArgumentParser(prog="python3 -m reference", description="Verify a cubesum proof.")
    parser.add_argument("statement", type=Path)
    parser.add_argument("proof", type=Path)
    arguments = parser.parse_args()
    try:
        verify(load(arguments.statement), arguments.proof.read_bytes())
    except Rejected as reason:
        print(f"rejected: {reason}", file=sys.stderr)
        return 1
    print("verified")
    return 0


if __name__ == "__main__":
    sys.exit(main())
