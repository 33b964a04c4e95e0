//! Files that change under a program.

use super::{Folder, applied, filter, load};
use clbind::{ErrorKind, Queue, Result, Scalar, Source, kernel};
use clbind_tests::{assert_error, is_simulated, queue};
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

#[test]
fn an_edit_is_taken_up_and_a_bad_one_is_not() -> Result<()> {
    let (folder, queue) = (Folder::new("edits"), queue());
    let file = folder.write("a.cl", filter("x[i] *= gain;"));
    let (mut filters, mut x) = (load(Source::file(&file))?, queue.upload(&[1.0])?);
    let before = filters.clone();
    filters.apply(&queue, &mut x, 3.0)?;
    assert!(!filters.reload()?);

    // It has the same length, and may have the same time.
    folder.write("a.cl", filter("x[i] += gain;"));
    assert!(filters.reload()? && !filters.reload()?);
    filters.apply(&queue, &mut x, 3.0)?;
    assert_eq!(x.to_vec()?, [6.0]);
    assert_eq!(applied(&before)?, [10.0, 20.0]);

    for (text, kind) in [
        (filter("oops"), ErrorKind::Build),
        (
            filter("").replace("float gain", "int gain"),
            ErrorKind::Mismatch,
        ),
        (
            filter("goto inner; for (;;) { inner: break; }"),
            ErrorKind::Unsupported,
        ),
    ] {
        folder.write("a.cl", text);
        assert_error(filters.reload(), kind, &[]);
        assert!(!filters.reload()?);
        assert_eq!(applied(&filters)?, [11.0, 12.0]);
    }
    std::fs::remove_file(file).unwrap();
    assert_error(filters.reload(), ErrorKind::Build, &["cannot read"]);
    folder.write("a.cl", filter("x[i] = 0;"));
    assert!(filters.reload()?);
    assert_eq!(applied(&filters)?, [0.0; 2]);
    Ok(())
}

#[test]
fn headers_count_and_so_do_those_that_were_missing() -> Result<()> {
    let folder = Folder::new("watched");
    folder.write("a.h", "#define SHIFT 1");
    let mut filters = load(Source::file(folder.write(
        "a.cl",
        format!("#include \"a.h\"\n{}", filter("x[i] += SHIFT;")),
    )))?;
    folder.write("a.h", "#include \"b.h\"");
    assert_error(filters.reload(), ErrorKind::Build, &["cannot find `b.h`"]);
    folder.write("b.h", "#define SHIFT 2");
    assert!(filters.reload()?);
    assert_eq!(applied(&filters)?, [3.0, 4.0]);
    Ok(())
}

#[test]
fn launches_through_another_handle_go_on() -> Result<()> {
    let (folder, queue, is_done) = (Folder::new("threads"), queue(), AtomicBool::new(false));
    let mut filters = load(Source::file(folder.write("a.cl", filter("x[i] += gain;"))))?;
    let other = filters.clone();
    let launches = || {
        let (mut x, mut count) = (queue.upload(&[0.0])?, 0.0);
        while count == 0.0 || !is_done.load(Relaxed) {
            other.apply(&queue, &mut x, 1.0)?;
            count += 1.0;
            assert_eq!(x.to_vec()?, [count]);
        }
        Ok(())
    };
    std::thread::scope(|scope| {
        let thread = (!is_simulated(&queue)).then(|| scope.spawn(launches));
        let reloaded = (0..4).map(|round| {
            folder.write("a.cl", filter(&format!("x[i] = {round};")));
            let mut x = queue.zeros(1)?;
            filters.reload()?;
            filters.apply(&queue, &mut x, 0.0)?;
            Ok(x.to_vec()?[0])
        });
        let reloaded = reloaded.collect::<Result<Vec<_>>>();
        is_done.store(true, Relaxed);
        assert_eq!(reloaded?, [0.0, 1.0, 2.0, 3.0]);
        thread.map_or_else(launches, |thread| thread.join().unwrap())
    })
}

#[test]
fn a_bad_edit_does_not_replace_what_a_generic_function_has_launched() -> Result<()> {
    #[kernel(program = Generic)]
    extern "OpenCL" {
        #[grid(1)]
        fn set<T: Scalar>(x: &mut T, #[define(VALUE)] value: i32);
    }
    let (folder, queue, mut x) = (Folder::new("generic"), queue(), 0);
    let text = |body| format!("kernel void set(global T *x) {{ {body} }}");
    let file = folder.write("a.cl", text("*x = VALUE;"));
    let mut program = Generic::load(&queue, Source::file(file))?;
    program.set(&queue, &mut x, 1)?;
    folder.write("a.cl", text("*x = 2 * VALUE;"));
    assert!(program.reload()?);
    for (text, kind) in [
        (String::new(), ErrorKind::Mismatch),
        (text("").replace("*x", "*x, int n"), ErrorKind::Mismatch),
        (
            text("goto inner; for (;;) { inner: break; }"),
            ErrorKind::Unsupported,
        ),
    ] {
        folder.write("a.cl", text);
        assert_error(program.reload(), kind, &[]);
    }
    program.set(&queue, &mut x, 3)?;
    assert_eq!(x, 6);
    Ok(())
}

/// A kernel for [`Filters`](super::Filters) with more local memory than the device has.
fn with_huge_tile(queue: &Queue) -> String {
    let len = queue.device().limits().local_memory / 4 + 1024;
    filter(&format!(
        "local float tile[{len}];
        tile[(uint)x[i] % {len}] = gain;
        barrier(CLK_LOCAL_MEM_FENCE);
        x[i] = tile[(uint)gain % {len}];"
    ))
}

#[test]
fn a_kernel_that_cannot_fit_the_device_does_not_replace_one_that_does() -> Result<()> {
    let folder = Folder::new("limits");
    let queue = queue();
    let mut filters = load(Source::file(folder.write("a.cl", filter("x[i] *= gain;"))))?;
    let [width, height, _] = queue.device().limits().max_local_size;
    let with_group = |x: usize, y: usize| {
        let attribute = format!("__attribute__((reqd_work_group_size({x}, {y}, 1)))");
        format!("{attribute} {}", filter("x[i] = 0;"))
    };
    for text in [
        with_huge_tile(&queue),
        with_group(2 * width, 1),
        with_group(width, height),
    ] {
        folder.write("a.cl", &text);
        let error = filters.reload().expect_err(&text);
        // Some drivers refuse such a kernel when they build it.
        let kinds = [ErrorKind::Limit, ErrorKind::Build];
        assert!(kinds.contains(&error.kind()), "{error}");
        assert_eq!(applied(&filters)?, [10.0, 20.0]);
    }
    folder.write("a.cl", with_group(2, 1));
    assert!(filters.reload()?);
    assert_eq!(applied(&filters)?, [0.0; 2]);
    Ok(())
}

#[test]
fn a_kernel_that_never_fitted_does_not_stop_reloads() -> Result<()> {
    let folder = Folder::new("never-fitted");
    let text = with_huge_tile(&queue());
    let mut filters = match load(Source::file(folder.write("a.cl", &text))) {
        // Some drivers refuse such a kernel when they build it.
        Err(error) if error.kind() == ErrorKind::Build => return Ok(()),
        loaded => loaded?,
    };
    folder.write("a.cl", format!("// An edit.\n{text}"));
    assert!(filters.reload()?);
    assert_error(applied(&filters), ErrorKind::Limit, &["local memory"]);
    Ok(())
}
