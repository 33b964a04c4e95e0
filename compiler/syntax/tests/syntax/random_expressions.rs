//! Random expressions get the types that clang gives them, and no error where clang has none.

use crate::clang;
use crate::reading::checking;
use clbind_model::{Scalar, Type};
use clbind_syntax::tree::StatementKind;
use clbind_syntax::{FileSystem, TypePrinter, parse};
use fastrand::Rng;
use std::collections::HashSet;

const AHEAD: &str = "#pragma OPENCL EXTENSION cl_khr_fp16 : enable
typedef struct { int i; float4 v; uchar a[3]; } S; enum E { ONE = 1 };
__attribute__((overloadable)) short f(int); __attribute__((overloadable)) long f(float); __attribute__((overloadable)) char f(float4);
kernel void k(global float *p, global int *q, constant uint4 *r, local S *s, image2d_t image, sampler_t sampler) {";

/// `@` is an operand, and `$` a type.
const FORMS: &str = "@+@ @-@ @*@ @/@ @%@ @<<@ @>>@ @<@ @==@ @&@ @^@ @&&@ @||@ @,@ @?@:@ -@ +@ ~@ !@ *@ &@ @++ --@ \
    @=@ @+=@ @<<=@ @[@] @.x @.lo @.s21 @.odd @->v @->a @.i ($)@ ($)(@,@) ($)(@,@,@) sizeof(@) convert_$(@) \
    as_$(@) f(@) min(@,@) clamp(@,@,@) abs(@) abs_diff(@,@) sqrt(@) fmax(@,@) mix(@,@,@) step(@,@) dot(@,@) \
    length(@) cross(@,@) select(@,@,@) isnan(@) isless(@,@) any(@) upsample(@,@) mad24(@,@,@) ldexp(@,@) \
    ilogb(@) nan(@) shuffle(@,@) vload4(@,@) vstore2(@,@,@) atomic_add(@,@) fract(@,@) native_sin(@) \
    read_imagef(image,sampler,@) get_global_id(@) popcount(@) pown(@,@)";

const LEAVES: &str = "p q r s *s b e z ONE true 1 0 2u 3L 0xffffffff 4294967295 1.5f 2.0 0x1p3f 1.0h 'a' M_PI_F INT_MIN";

fn expression(rng: &mut Rng, types: &[String], depth: u32) -> String {
    if depth == 0 {
        return match rng.u8(..4) {
            0 => format!(
                "({})",
                rng.choice(Vec::from_iter(LEAVES.split(' '))).unwrap()
            ),
            _ => format!("v_{}", rng.choice(types).unwrap()),
        };
    }
    let form = rng.choice(Vec::from_iter(FORMS.split(' '))).unwrap();
    let part = |c| match c {
        '@' => {
            let depth = rng.u32(..depth);
            expression(rng, types, depth)
        }
        '$' => rng.choice(types).unwrap().clone(),
        _ => c.to_string(),
    };
    format!("({})", form.chars().map(part).collect::<String>())
}

/// The lines that clang has errors in, counted from the first statement's.
fn refused(ahead: &str, lines: &[String]) -> HashSet<usize> {
    let text = format!("{ahead}{}\n}}", lines.join("\n"));
    let verdict = clang::run_alone(&text, &["-fsyntax-only", "-w", "-fno-crash-diagnostics"]);
    // A few expressions crash clang, which does not always say where.
    if !verdict.is_accepted && !verdict.errors.trim_end().ends_with(" generated.") {
        if lines.len() <= 1 {
            return HashSet::from([0]);
        }
        let (first, second) = lines.split_at(lines.len() / 2);
        let later = refused(ahead, second)
            .into_iter()
            .map(|line| line + first.len());
        return later.chain(refused(ahead, first)).collect();
    }
    let number = |line: &str| {
        let number = line.split_once("main.cl:")?.1.split(':').next()?;
        Some(number.parse::<usize>().ok()? - 1 - ahead.lines().count())
    };
    let errors = verdict
        .errors
        .lines()
        .filter(|line| line.contains(": error: "));
    errors.filter_map(number).collect()
}

#[test]
fn types_are_clangs() {
    let (mut rng, mut compared, mut unclear) = (Rng::with_seed(1), 0, 0);
    let names = Scalar::ALL
        .iter()
        .flat_map(|s| ["", "2", "3", "4", "16"].map(|lanes| format!("{}{lanes}", s.name())));
    let all = Vec::from_iter(names);
    let variables: String = all.iter().map(|ty| format!("{ty} v_{ty}; ")).collect();
    let ahead = format!("{AHEAD} bool b; enum E e; size_t z; {variables}\n");
    let mut wrong = Vec::new();
    let rounds = std::env::var("CLBIND_TEST_ROUNDS").map_or(8, |n| n.parse().unwrap());
    for _ in 0..rounds {
        let statement = |_| {
            // A few related types, so that most operands fit each other.
            let (first, second) = (5 * rng.usize(..11), 5 * rng.usize(..11));
            let lanes = rng.usize(..5);
            let types = [first, first + lanes, first + lanes, second, second + lanes]
                .map(|i| all[i].clone());
            expression(&mut rng, &types, 2)
        };
        let expressions = Vec::from_iter((0..1000).map(statement));
        let invalid = refused(
            &ahead,
            &Vec::from_iter(expressions.iter().map(|e| format!("{e};"))),
        );
        let valid = Vec::from_iter(
            (0..1000)
                .filter(|i| !invalid.contains(i))
                .map(|i| &expressions[i]),
        );
        let lines = Vec::from_iter(valid.iter().map(|e| format!("{e};")));
        let (request, files) = (
            checking(&format!("{ahead}{}\n}}", lines.join("\n")), &[]),
            FileSystem::default(),
        );
        let parsed = parse(&request, &files).unwrap();
        wrong.extend(
            parsed
                .errors
                .iter()
                .map(|e| format!("{}: {:?}", e.message, e.excerpt)),
        );

        let (tree, mut assertions) = (&parsed.tree, Vec::new());
        let body = tree.functions.last().unwrap().body.iter().flatten();
        let roots = body.filter_map(|statement| match statement.kind {
            StatementKind::Expression(id) => Some(&tree[id].ty),
            _ => None,
        });
        for (expression, ty) in valid.iter().zip(roots) {
            let name = TypePrinter {
                tree,
                prefix: "",
                is_plain: false,
            }
            .declare(&ty.bare.clone().into(), "");
            match (name, ty.base()) {
                (Ok(_), Type::Record(_) | Type::Enum(_)) => {}
                (Ok(name), _) => assertions.push(format!("_Static_assert(__builtin_types_compatible_p(__typeof__{expression}, {name}), \"\");")),
                (Err(_), _) => unclear += 1,
            }
        }
        wrong.extend(
            refused(&ahead, &assertions)
                .into_iter()
                .map(|line| assertions[line].clone()),
        );
        compared += assertions.len();
    }
    assert!(wrong.is_empty(), "{wrong:#?}");
    println!("{compared} compared, {unclear} unclear");
    assert!(compared > 200 * rounds && unclear * 50 < compared);
}
