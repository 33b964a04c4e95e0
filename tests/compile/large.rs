//! Types and attributes at the stated limits.

use crate::scratch;
use clbind_tests::{Scratch, assert_has};

const DERIVE: &str = "#[derive(Clone, Copy, clbind::DeviceType)] #[repr(C)] pub struct";

/// Structs from `S1` to `S{last}`, outermost first in Rust. `@` in their fields is the one before.
fn chain(last: usize, c_fields: &str, rust_fields: &str) -> (String, String) {
    let fields = |text: &str, i: usize| text.replace('@', &format!("S{}", i - 1));
    let c = (1..=last).map(|i| format!("typedef struct {{ {} }} S{i};\n", fields(c_fields, i)));
    let rust = (1..=last)
        .rev()
        .map(|i| format!("{DERIVE} S{i} {{ {} }}\n", fields(rust_fields, i)));
    (c.collect(), rust.collect())
}

/// A module with the source, a function with the Rust types, and a build of both.
fn both_ways(name: &str, c: &str, rust: &str, outer: &str) -> String {
    let source = format!("{c} kernel void k(global {outer} *s) {{}}");
    format!(
        "mod {name} {{
            #[clbind::kernel(src = {source:?})] mod generated {{}}
            #[clbind::kernel(src = {source:?})] unsafe fn k(s: &mut clbind::Slice<{outer}>);
            #[clbind::kernel(src = \"kernel void k(global {outer} *s) {{}}\", types({outer}))] mod declared {{}}
            {rust}
            pub fn run(queue: &clbind::Queue) -> clbind::Result<()> {{
                generated::program(queue)?;
                declared::program(queue)?;
                unsafe {{ k(queue, 0, &mut queue.zeros(0)?) }}
            }}
        }}
        "
    )
}

/// rustc ends a constant that takes many steps, so this needs no clock.
#[test]
fn wide_deep_and_doubling_structs_bind_and_build() {
    let fields = |spell: fn(usize) -> String| (0..1000).map(spell).collect::<String>();
    let c = format!(
        "typedef struct {{ int pad; {} }} S;",
        fields(|i| format!("float f{i};"))
    );
    let rust = format!(
        "{DERIVE} S {{ _x: u8, {} }}",
        fields(|i| format!("f{i}: f32,"))
    );
    let mut main = both_ways("wide", &c, &rust, "S");
    // The padding differs, so that every level must be compared.
    let (c0, rust0) = (
        "typedef struct { int v, pad; } S0;",
        format!("{DERIVE} S0 {{ v: i32, _x: i32 }}"),
    );
    for (name, last, c, rust) in [
        ("deep", 63, "@ a; int b;", "a: @, b: i32"),
        ("doubling", 21, "@ a, b;", "a: @, b: @"),
    ] {
        let (c, rust) = chain(last, c, rust);
        main += &both_ways(
            name,
            &format!("{c0}{c}"),
            &(rust + &rust0),
            &format!("S{last}"),
        );
    }
    let nameless = format!(
        "typedef struct {{ {} int v; {} }} S;",
        "struct {".repeat(21),
        "} a, b;".repeat(21)
    );
    let generic = format!(
        "typedef struct {{ T v; }} S0; {}",
        chain(63, "@ a; int b;", "").0
    );
    main += &format!(
        "#[clbind::kernel(src = \"{nameless} kernel void k(global S *s) {{}}\")] mod nameless {{}}
        #[clbind::kernel(src = \"{generic} kernel void k(global S63 *s) {{}}\", generic(T: Float))] mod generic {{}}
        fn main() -> clbind::Result<()> {{
            let queue = &clbind::Queue::new()?;
            wide::run(queue).and(deep::run(queue)).and(doubling::run(queue))?;
            nameless::program(queue).and(generic::program::<f32>(queue)).map(|_| print!(\"built\"))
        }}"
    );
    let project = scratch("large-structs");
    project.write("src/main.rs", format!("#![allow(dead_code)]\n{main}"));
    assert_eq!(Scratch::succeeds(&mut project.cargo("run")), "built");
}

#[test]
fn a_formula_past_the_limit_is_refused() {
    let project = scratch("long-formulas");
    let function = |name: &str, formula: String| {
        format!(
            "#[clbind::kernel(src = \"kernel void {name}(int n) {{}}\")] #[requires({formula} > 0)] unsafe fn {name}(n: i32);\n"
        )
    };
    let main = [
        function("sum", ["n"; 5000].join(" + ")),
        function("calls", format!("n{}", ".min(n)".repeat(1000))),
        function(
            "nested",
            format!("{}n{}", "(".repeat(1000), ")".repeat(1000)),
        ),
        function("fits", ["n"; 1000].join(" + ")),
    ];
    project.write("src/main.rs", main.concat() + "fn main() {}");
    let errors = Scratch::fails(&mut project.cargo("check"));
    assert_has(&errors, &["limit of 1024 operators", "3 previous errors"]);
}
