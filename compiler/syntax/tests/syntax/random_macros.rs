//! Random macros and conditions, held against `clang -E`.

use crate::clang;
use crate::reading::{expand, read, request};
use fastrand::Rng;
use std::collections::HashSet;

const MACROS: [&str; 5] = ["A", "B", "F", "G", "V"];

/// Each case must give clang's tokens, or be refused by both.
fn compare(cases: &[String]) {
    // What comes before the first `@` is clang's own header.
    let mut text = String::from("@\n");
    let mut first_lines = Vec::new();
    let mut line = 2;
    for case in cases {
        let undefines = MACROS.map(|name| format!("#undef {name}\n")).concat();
        let lines = format!("{case}\n@\n{undefines}");
        first_lines.push(line);
        line += lines.lines().count();
        text += &lines;
    }
    let verdict = clang::run_alone(&text, &["-E", "-P", "-w"]);
    let errors = verdict
        .errors
        .lines()
        .filter(|line| line.contains(": error: "));
    let lines = errors.filter_map(|error| error.split(':').nth(1)?.parse::<usize>().ok());
    let refused: HashSet<_> = lines
        .map(|line| first_lines.partition_point(|&at| at <= line) - 1)
        .collect();
    let outputs: Vec<_> = verdict.output.split('@').skip(1).collect();
    assert_eq!(outputs.len(), cases.len() + 1, "{}", verdict.errors);
    assert!(refused.len() < cases.len() / 2, "too few cases are valid");
    for (index, case) in cases.iter().enumerate() {
        let ours = read(&request(&format!("kernel void k() {{\n{case}\n}}")));
        match ours.map(|unit| {
            unit.kernels[0]
                .body
                .spellings()
                .collect::<Vec<_>>()
                .join(" ")
        }) {
            Ok(_) if refused.contains(&index) => panic!("only clang refuses:\n{case}"),
            // No standard says which spaces around an empty `__VA_OPT__` reach a string.
            Ok(ours) if case.contains("__VA_OPT__") => {
                let theirs = expand("", outputs[index]);
                assert_eq!(
                    ours.replace(' ', ""),
                    theirs.replace(' ', ""),
                    "in:\n{case}"
                );
            }
            Ok(ours) => assert_eq!(ours, expand("", outputs[index]), "in:\n{case}"),
            Err(failure) => assert!(refused.contains(&index), "{}\nin:\n{case}", failure),
        }
    }
}

fn pick<'a>(rng: &mut Rng, words: &[&'a str]) -> &'a str {
    words[rng.usize(..words.len())]
}

fn tokens(rng: &mut Rng, parameters: &[&str], depth: u32) -> String {
    let mut text = String::new();
    for _ in 0..rng.usize(..4) {
        let word = |rng: &mut Rng| match rng.bool() && !parameters.is_empty() {
            true => pick(rng, parameters),
            false => pick(rng, &["A", "B", "F", "G", "V", "p", "q1"]),
        };
        text += &match rng.u8(..13) {
            0..=3 if depth > 0 => {
                let (name, count) =
                    [("F", 1), ("G", 2), ("V", rng.usize(1..4)), ("", 1)][rng.usize(..4)];
                let arguments: Vec<_> = (0..count)
                    .map(|_| tokens(rng, parameters, depth - 1))
                    .collect();
                format!("{name}({})", arguments.join(","))
            }
            4 => format!("{} ## {}", word(rng), word(rng)),
            5 if !parameters.is_empty() => format!("#{}", pick(rng, parameters)),
            6 => pick(rng, &["7", "+", "-", ";", r#""s\n""#, r#"'"'"#]).to_owned(),
            7 if parameters.contains(&"__VA_ARGS__") && depth == 2 => match rng.bool() {
                true => format!("__VA_OPT__({})", tokens(rng, parameters, 1)),
                false => "(x , ## __VA_ARGS__)".to_owned(),
            },
            _ => word(rng).to_owned(),
        };
        let ends_word = text.ends_with(|c: char| c.is_alphanumeric() || c == '_');
        text += if ends_word || rng.bool() { " " } else { "" };
    }
    text
}

fn macro_case(rng: &mut Rng) -> String {
    let heads: [(&str, &[&str]); 5] = [
        ("A", &[]),
        ("B", &[]),
        ("F(x)", &["x"]),
        ("G(x, y)", &["x", "y"]),
        ("V(x, ...)", &["x", "__VA_ARGS__"]),
    ];
    let definitions =
        heads.map(|(head, parameters)| format!("#define {head} {}\n", tokens(rng, parameters, 2)));
    let uses: Vec<_> = (0..3)
        .map(|_| tokens(rng, &[], 2).replace("##", ""))
        .collect();
    definitions.concat() + &uses.join("\n")
}

fn expression(rng: &mut Rng, depth: u32) -> String {
    let operands = "0 1 2 7 010 0x1F 3u 5L 0xffffffff 4294967296 0xffffffffffffffff 9223372036854775807 \
        'a' '\\377' '\\n' 'ab' A B true defined(A) defined(B) INT_MAX LONG_MIN";
    let operators = "* / % + - < > <= >= == != & ^ | && ||";
    let any = |rng: &mut Rng, list: &str| {
        pick(rng, &list.split_whitespace().collect::<Vec<_>>()).to_owned()
    };
    if depth == 0 {
        return any(rng, operands);
    }
    let [a, b, c] = [(); 3].map(|()| {
        let shallower = rng.u32(..depth);
        expression(rng, shallower)
    });
    match rng.u8(..8) {
        0 => format!("{} {a}", any(rng, "- + ! ~")),
        1 => format!("({a} ? {b} : {c})"),
        2 => format!("({a} {} {})", any(rng, "<< >>"), rng.u8(..70)),
        3 | 4 => format!("({a} {} {b})", any(rng, operators)),
        _ => format!("{a} {} {b}", any(rng, operators)),
    }
}

fn condition_case(rng: &mut Rng) -> String {
    let value = expression(rng, 4);
    let tests = ["", "< 0", "& 1", "% 3 == 1", "> 0xffffffff"];
    let groups = tests.map(|test| format!("#if ({value}) {test}\nyes\n#else\nno\n#endif\n"));
    format!("#define A (-3)\n{}", groups.concat())
}

#[test]
fn macros_expand_as_in_clang() {
    let mut rng = Rng::with_seed(1);
    compare(&(0..700).map(|_| macro_case(&mut rng)).collect::<Vec<_>>());
}

#[test]
fn conditions_hold_as_in_clang() {
    let mut rng = Rng::with_seed(2);
    compare(
        &(0..500)
            .map(|_| condition_case(&mut rng))
            .collect::<Vec<_>>(),
    );
}
