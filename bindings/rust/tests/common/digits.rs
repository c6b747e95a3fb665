//! A statement with all that the engine supplies to a circuit, as a file and from the builder.

use cubesum::*;

pub const FILE: &str = r#"{
  "version": 1, "field": "koalabear", "lookup_pow_bits": 4, "publics": {"pin[2]": [4, 7]},
  "lookups": [{"bus": "range", "values": ["pin[0]"]}, {"bus": "range", "values": ["pin[1]"]}],
  "tables": [
    {"name": "digits", "min_rows": 0, "max_rows": 1000,
     "data": [{"periodic": [[1], [0]], "columns": ["even"]}, {"values": DIGITS, "columns": ["d"], "witness": true}],
     "sums": [{"of": "row_index * d"}],
     "zero": [{"name": "pairs", "of": "is_transition * even * (d' - d)"}],
     "lookups": [{"name": "a digit", "bus": "range", "values": ["d"]}]},
    {"name": "allowed", "data": [{"counts": true, "rows": 10, "columns": ["uses"]}],
     "sums": [{"of": "uses"}],
     "lookups": [{"bus": "range", "values": ["row_index"], "count": "-uses"}]}
  ]}"#;

/// The same as `FILE`: digits that come in equal pairs.
pub fn statement(height: usize, pin: [u64; 2]) -> Result<Statement<KoalaBear>> {
    let mut statement = Statement::builder(Order::Low);
    statement.set_lookup_pow_bits(4)?;
    statement.add_public_array("pin", &pin.map(Value::new))?;

    let digits =
        statement.add_table(TableSpec::new("digits", height as u64).may_be_empty().max_rows(1000))?;
    let (even, d) = (digits.periodic_column("even", &[1, 0]), digits.witness_column("d")?);
    digits.add_sum(Sum::new(digits.row_index() * d))?;
    digits.add_named_zero("pairs", digits.is_transition() * even * (d.next() - d))?;
    digits.add_lookup(Lookup::new("range", &[d], digits.constant(1)).name("a digit"))?;

    let allowed = statement.add_table(TableSpec::new("allowed", 10).min_rows(10).max_rows(10))?;
    let uses = allowed.counted_column("uses")?;
    allowed.add_sum(Sum::new(uses))?;
    allowed.add_lookup(Lookup::new("range", &[allowed.row_index()], -uses))?;

    let public = statement.public_lookups()?;
    for name in ["pin[0]", "pin[1]"] {
        public.add_lookup(Lookup::new("range", &[public.parse(name)], public.constant(1)))?;
    }
    statement.build()
}
