"""The steps of "Verifying with a key"."""

from collections.abc import Mapping, Sequence

from .binding import sha
from .counts import check_bounds
from .expression import NEXT
from .field import Value
from .hashes import HASHES, NO_ROOT
from .kernels import TableClaim
from .key import Key
from .keygen import committed_columns, layout_of, read_key, statement_at, word_depths
from .lookups import check_lookups
from .opening import Opening, Reader, check_opening
from .proof import COMMITTED, Proof, decode, require
from .soundness import committed_soundness_bits
from .sponge import Sponge
from .verifier import Transcript, check_sumcheck, check_sums_and_sizes, draw_claims

MIN_BITS = 100


def keyed_sponge(key: Key, proof: Proof, skip: int) -> Sponge:
    sponge = Sponge(key.field)
    sponge.observe_digest(proof.digest)
    HASHES[key.hash](key.field).observe(sponge, proof.binding)
    for word in (COMMITTED, skip, *(h >> shift & 0xFFFF for h in proof.heights for shift in (0, 16, 32, 48))):
        sponge.observe_word(word)
    sponge.observe(proof.publics)
    return sponge


def table_claims(transcript: Transcript, evaluations: Sequence[Value], is_witness: bool) -> list[TableClaim]:
    """What a sumcheck leaves to one commitment."""
    statement, part, given = transcript.statement, transcript.part, iter(evaluations)
    evaluated = {table.name: {name: next(given) for name in part.evaluated(table)} for table in part.tables}
    claims = []
    for table in statement.tables:
        known = evaluated.get(table.name, {})
        names = [column.name for column in committed_columns(table, is_witness)]
        following = [j for j, name in enumerate(names) if name + NEXT in known]
        values = [known[name] for name in names + [names[j] + NEXT for j in following] if name in known]
        shape = table.field, statement.high, table.height, table.repeat, word_depths(table, is_witness)
        claims.append(TableClaim(*shape, transcript.point(table), transcript.skip_weights, following, values))
    return claims


def check_header(key: Key, digest: bytes, proof: Proof, publics: Mapping[str, Value]) -> None:
    require(proof.version == COMMITTED, "not a committed proof")
    require((proof.field, proof.high) == (key.field, key.high), "another field or order")
    require(proof.digest == digest, "another key")
    tables = key.named_tables
    require((len(proof.heights), len(proof.publics)) == (len(tables), len(key.publics)), "other sizes")
    for table, height in zip(tables, proof.heights, strict=True):
        require(table.least <= height <= table.greatest, "a height is out of bounds")
    for weights, below in key.height_bounds:
        total = sum(weight * height for weight, height in zip(weights, proof.heights, strict=True))
        require(total < below, "the heights break a joint bound")
    require(list(proof.publics) == [publics[name] for name in key.publics], "other publics")


def verify_with_key(key_data: bytes, data: bytes, publics: Mapping[str, Value]) -> float:
    """Returns the soundness in bits, or raises BadKey or Rejected."""
    key, proof = read_key(key_data), decode(data)
    check_header(key, sha(key_data), proof, publics)
    statement = statement_at(key, proof.heights, dict(publics))
    check_bounds(statement, key.totals)
    layouts = [layout_of(key, statement, is_witness) for is_witness in (False, True)]
    require(bool(layouts[True].parts) or proof.binding == NO_ROOT, "a root without columns")
    bits = committed_soundness_bits(statement, layouts)
    require(bits >= MIN_BITS, "too little soundness")

    statement = statement.with_skip(proof.skip_variables)
    check_sums_and_sizes(statement, proof)
    if proof.skip:
        require((proof.round_width, proof.rounds, proof.evaluations) == (1, [], []), "a second sumcheck")
    sponge, messages = keyed_sponge(key, proof, statement.skip), proof.skip or proof
    claims = draw_claims(statement, sponge, check_lookups(statement, proof, sponge))
    transcript = Transcript(statement, sponge, statement.sumchecks[0], claims, proof.sums)
    check_sumcheck(transcript, messages)

    reader = Reader(key.field, proof.openings)
    for is_witness, root in ((False, key.fixed_root), (True, proof.binding)):
        opened = table_claims(transcript, messages.evaluations, is_witness)
        if any(claim.evaluations for claim in opened):
            check_opening(Opening(layouts[is_witness], opened, sponge), root, reader)
    require(reader.at == len(proof.openings), "bytes are left over")
    return bits
