//! Has the C compiler confirm that the crate's declarations agree with the headers.

use std::io::Write;
use std::mem::size_of;
use std::process::{Command, Stdio};

/// C expressions for a member's offset and size, with the values that they have in Rust.
pub fn member<W, M>((of, whole): (&str, &W), (name, member): (&str, &M)) -> Vec<(String, usize)> {
    if name == "padding" {
        return Vec::new();
    }
    let name = name.trim_start_matches("r#");
    vec![
        (format!("offsetof({of}, {name})"), member as *const M as usize - whole as *const W as usize),
        (format!("sizeof((({of} *)0)->{name})"), size_of::<M>()),
    ]
}

#[test]
fn layouts_and_constants_are_those_of_the_headers() {
    let constants =
        super::constants::CONSTANTS.iter().map(|(name, value)| (format!("CUBESUM_{name}"), *value));
    let mut program = String::from("#include <cubesum/cubesum.h>\n");
    for (expression, value) in super::types::layouts().into_iter().chain(constants) {
        program +=
            &format!("_Static_assert({expression} == {value}, \"{expression} is {value} in Rust\");\n");
    }
    let mut compiler = Command::new("cc")
        .args(["-fsyntax-only", "-xc", "-", concat!("-I", env!("CARGO_MANIFEST_DIR"), "/../../include")])
        .stdin(Stdio::piped())
        .spawn()
        .expect("cc runs");
    compiler.stdin.take().unwrap().write_all(program.as_bytes()).unwrap();
    assert!(compiler.wait().unwrap().success());
}
