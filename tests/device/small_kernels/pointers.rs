//! Pointers of different address spaces, pointers in structs, and compound literals.

use super::Launch;
use clbind::ErrorKind;

/// The options of the versions of OpenCL C that the device runs. Each device has the first.
fn versions() -> Vec<&'static str> {
    let probe = Launch::of("int own[2] = { 0 }, *p = own; p[a] = 7; x[0] = own[0];");
    let runs = |option: &&str| {
        // SAFETY: the kernel writes only `own[0]` and `x[0]`.
        let x = unsafe { probe.clone().options(option).plain() };
        x.is_ok_and(|x| x[0] == 7)
    };
    let mut found = vec!["-cl-std=CL1.2"];
    // Oclgrind builds generic pointers, but cannot run them.
    if !clbind_tests::is_simulated(&clbind_tests::queue()) {
        found.extend(["-cl-std=CL2.0", "-cl-std=CL3.0"].into_iter().filter(runs));
    }
    found
}

#[test]
fn a_pointer_is_compared_with_its_array_in_each_version() {
    for version in versions() {
        for test in ["p < row + 3", "row + 3 != p", "p <= &row[2]", "p - row < 3"] {
            let body = format!(
                "int row[3] = {{ a, 20, 30 }};
                for (int *p = row; {test}; p++) *x++ = *p;"
            );
            let launch = Launch::of(&body).options(version).len(3).a(10);
            launch.assert_gives(&[10, 20, 30]);
        }
    }
}

#[test]
fn a_pointer_loop_that_runs_past_its_buffer_faults() {
    for version in versions() {
        Launch::of("int row[5] = { a }; for (int *p = row; p < row + 5; p++) *x++ = *p;")
            .options(version)
            .len(4)
            .assert_fails(ErrorKind::Fault, &["`x[4]`"]);
    }
}

#[test]
fn an_array_is_subtracted_from_a_helpers_pointer_in_each_version() {
    let find = "int *find(int *from, int value) { while (*from != value) from++; return from; }";
    for version in versions() {
        Launch::of(
            "int row[3] = { 4, 5, 6 }; x[0] = find(row, a) - row; x[1] = row - find(row, 5);",
        )
        .after(find)
        .options(version)
        .a(6)
        .assert_gives(&[2, -1]);
    }
}

/// `get_fence` takes a generic pointer and reads nothing through it, so the pointer may be just past its buffer.
#[test]
fn a_built_in_function_is_checked_as_its_row_in_the_table_says() {
    // Oclgrind reports a fatal error for a kernel that calls this function.
    if clbind_tests::is_simulated(&clbind_tests::queue()) {
        return;
    }
    let launch = Launch::of("x[0] = (get_fence(x + a) & CLK_GLOBAL_MEM_FENCE) != 0;")
        .options("-cl-std=CL2.0")
        .len(4);
    // SAFETY: the kernel writes only `x[0]`.
    match unsafe { launch.plain() } {
        Ok(expected) => {
            launch.clone().a(4).assert_gives(&expected);
            launch.a(5).assert_fails(ErrorKind::Fault, &["`x[5]`"]);
        }
        // PoCL lacks the function, and so must refuse the checked kernel too.
        Err(_) => assert!(launch.checked().is_err()),
    }
}

#[test]
fn a_pointer_in_a_struct_does_not_move_the_other_fields() {
    for pointers in [
        "global float *p;",
        "local int *p, *q;",
        "char c; int *p[3];",
    ] {
        let declaration =
            format!("typedef struct {{ {pointers} int rows, columns, step; }} Table;");
        let launch =
            Launch::of("Table t; t.columns = a; t.step = 0; t.rows = 0; x[t.columns] = 1;")
                .after(&declaration)
                .len(4);
        launch.clone().a(3).assert_gives(&[0, 0, 0, 1]);
        launch.a(4).assert_fails(ErrorKind::Fault, &["`x[4]`"]);
    }
}

#[test]
fn a_write_to_a_compound_literal_does_not_reach_its_initializer() {
    let writes = [
        "(int){ i } = a;",
        "(int){ i } += a;",
        "(Pair){ i, i }.second = a;",
        "(int){ i }++;",
    ];
    for write in writes {
        Launch::of(&format!("int i = 0; {write} x[i] = 1;"))
            .after("typedef struct { int first, second; } Pair;")
            .len(1)
            .a(9)
            .assert_gives(&[1]);
    }
}

/// Asserts that a kernel whose index depends on where a driver puts its variables stays inside `x`.
#[track_caller]
fn assert_stays_inside(launch: &Launch) {
    if let Err(error) = launch.checked() {
        assert_eq!(error.kind(), ErrorKind::Fault, "{error}");
    }
}

#[test]
fn a_helpers_variable_is_not_taken_to_have_one_address_in_all_calls() {
    let helpers = "
        long inner(global int *x, int a) {
            char own[64];
            own[a] = 1;
            x[1] = own[a ^ 1];
            return own - (char *)0;
        }
        long outer(global int *x, int a) {
            char own[4096];
            own[a] = 1;
            long address = inner(x, a);
            x[2] = own[a ^ 1];
            return address;
        }";
    let body = "x[inner(x, a) - outer(x, a + 1)] = 1;";
    assert_stays_inside(&Launch::of(body).after(helpers));
}

#[test]
fn a_pointer_is_not_taken_to_keep_its_address_in_another_space() {
    let body = "
        char own[4];
        private char *named = own;
        char *unnamed = named;
        x[((named - (private char *)0) - (unnamed - (char *)0)) >> 27] = 1;";
    for version in versions() {
        assert_stays_inside(&Launch::of(body).options(version));
    }
}

#[test]
fn an_array_may_be_a_statement_of_its_own() {
    Launch::of("int rows[2][2]; local int shared[2]; rows[a++]; shared; x[0] = a;")
        .assert_gives(&[1]);
}
