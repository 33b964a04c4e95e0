//! The program cache on disk. Each run of a program is a child process.

#![cfg(unix)]

use clbind::{Slice, kernel};
use clbind_shim::state;
use clbind_tests::{assert_has, queue};
use std::fs::{self, File, Permissions};
use std::os::unix::fs::{MetadataExt, PermissionsExt};
use std::os::unix::process::ExitStatusExt;
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};
use std::time::{Duration, SystemTime};

#[kernel(src = "__attribute__((reqd_work_group_size(2, 1, 1)))
    kernel void answer(global T *x) { x[get_global_id(0)] = VALUE + get_local_size(0); }")]
unsafe extern "OpenCL" {
    #[grid(x.len())]
    safe fn answer<T: clbind::Scalar>(x: &mut Slice<T>, #[define(VALUE)] value: bool);
}

#[kernel(src = "kernel void count_up(global uint *x) { x[get_global_id(0)] = get_global_id(0); }")]
fn count_up(x: &mut Slice<u32>);

/// Launches a checked kernel once where its proof holds, and once where it does not.
fn launch_checked(queue: &clbind::Queue) {
    let mut x = queue.zeros(3).unwrap();
    count_up(queue, 3, &mut x).unwrap();
    assert_eq!(x.to_vec().unwrap(), [0, 1, 2]);
    let outcome = count_up(queue, 4, &mut x).and_then(|()| queue.finish());
    clbind_tests::assert_error(
        outcome,
        clbind::ErrorKind::Fault,
        &["`x[3]`", "disk_cache.rs:"],
    );
}

/// The child. `CLBIND_TEST_RUN` says what is special about this run.
#[test]
#[ignore = "the other tests run it"]
fn one_run() {
    let special = std::env::var("CLBIND_TEST_RUN").unwrap();
    state().hides_pocl = special != "as PoCL";
    match &*special {
        "other address width" => state().answers = &[(0x100d, &[32, 0, 0, 0])],
        "new driver" => state().rewrite = Some(("OpenCL 3.0", "OpenCL 3.1")),
        "killed" | "disk full" => state().file_size_limit = Some(500),
        _ => {}
    }
    let (queue, value) = (queue(), special != "other text");
    let on_full_disk = if special == "killed" {
        libc::SIG_DFL
    } else {
        libc::SIG_IGN
    };
    // SAFETY: neither is a handler.
    unsafe { libc::signal(libc::SIGXFSZ, on_full_disk) };
    if special == "checked" {
        launch_checked(&queue);
    } else if special == "other options" {
        answer(&queue, &mut queue.zeros::<f32>(2).unwrap(), value).unwrap();
    } else {
        let mut x = queue.zeros::<u32>(2).unwrap();
        answer(&queue, &mut x.slice_mut(..0).unwrap(), value).unwrap();
        let room = libc::rlimit {
            rlim_cur: libc::RLIM_INFINITY,
            rlim_max: libc::RLIM_INFINITY,
        };
        // SAFETY: it is given a whole `rlimit`.
        unsafe { libc::setrlimit(libc::RLIMIT_FSIZE, &raw const room) };
        answer(&queue, &mut x, value).unwrap();
        assert_eq!(x.to_vec().unwrap(), [2 + u32::from(value); 2]);
    }
    println!("asked {} times", crate::count("clGetProgramInfo"));
    println!("compiled {}", state().compilations);
}

struct Cache(PathBuf);

impl Cache {
    fn empty(name: &str) -> Self {
        let folder = std::env::temp_dir().join(format!("clbind-{}-{name}", std::process::id()));
        Self(folder.join("cache"))
    }

    fn command(&self, special: &str) -> Command {
        let mut command = Command::new(std::env::current_exe().unwrap());
        command
            .args(["--exact", "disk_cache::one_run", "--ignored", "--nocapture"])
            .env("OPENCL_DYLIB_PATH", clbind_shim::path())
            .env("CLBIND_CACHE", &self.0)
            .env("CLBIND_TEST_RUN", special)
            .stdout(Stdio::piped());
        command
    }

    /// Whether a run with the right result had to compile.
    #[track_caller]
    fn compiles(&self, special: &str) -> bool {
        compiled(self.command(special).spawn().unwrap())
    }

    fn files(&self) -> Vec<PathBuf> {
        fs::read_dir(&self.0)
            .unwrap()
            .map(|file| file.unwrap().path())
            .collect()
    }
}

impl Drop for Cache {
    fn drop(&mut self) {
        let _ = fs::remove_dir_all(self.0.parent().unwrap());
    }
}

#[track_caller]
fn compiled(child: Child) -> bool {
    let printed = String::from_utf8(child.wait_with_output().unwrap().stdout).unwrap();
    assert_has(&printed, &["compiled ", "1 passed"]);
    !printed.contains("compiled 0")
}

fn mode(path: &Path) -> u32 {
    fs::metadata(path).unwrap().permissions().mode() & 0o777
}

#[test]
fn a_second_run_loads_unless_the_text_the_options_or_the_driver_differ() {
    let cache = Cache::empty("keys");
    for special in [
        "",
        "other text",
        "other options",
        "new driver",
        "other address width",
    ] {
        assert_eq!(
            [cache.compiles(special), cache.compiles(special)],
            [true, false],
            "{special}"
        );
    }
    assert!(!cache.compiles(""));
    assert_eq!(mode(&cache.0), 0o700);
    assert_eq!(
        Vec::from_iter(cache.files().iter().map(|file| mode(file))),
        [0o600; 5]
    );
}

#[test]
fn a_drivers_variables_are_part_of_the_key() {
    let cache = Cache::empty("variables");
    let compiles = |(name, value)| compiled(cache.command("").env(name, value).spawn().unwrap());
    assert!(cache.compiles("") && !compiles(("UNRELATED", "1")));
    for variable in [
        ("POCL_EXTRA_BUILD_FLAGS", "-DDEBUG"),
        ("POCL_EXTRA_BUILD_FLAGS", "-cl-fast-relaxed-math"),
        ("AMD_OCL_BUILD_OPTIONS_APPEND", "-DDEBUG"),
        ("RUSTICL_FEATURES", "fp64"),
        ("OCLGRIND_BUILD_OPTIONS", "-DDEBUG"),
    ] {
        assert_eq!([variable; 2].map(compiles), [true, false], "{variable:?}");
    }
}

/// It would compile every kernel once more, and leave a program's variables uninitialised.
/// PoCL is never asked for a binary.
#[test]
fn compiles_all_for_a_binary() {
    let cache = Cache::empty("pocl");
    let run = cache.command("as PoCL").output().unwrap();
    assert_has(
        &String::from_utf8_lossy(&run.stdout),
        &["asked 0 times", "1 passed"],
    );
}

#[test]
fn a_damaged_foreign_or_shared_entry_is_rebuilt() {
    let (cache, other) = (Cache::empty("damage"), Cache::empty("foreign"));
    assert!(cache.compiles("") && other.compiles("other text"));
    let path = &cache.files()[0];
    let whole = fs::read(path).unwrap();
    let mut flipped = whole.clone();
    flipped[whole.len() - 100] ^= 1;
    let foreign = fs::read(&other.files()[0]).unwrap();
    for bytes in [
        &whole[..whole.len() / 2],
        &whole[..5],
        &[],
        &flipped,
        &foreign,
    ] {
        fs::write(path, bytes).unwrap();
        assert!(cache.compiles(""));
    }
    fs::set_permissions(path, Permissions::from_mode(0o666)).unwrap();
    assert_eq!([cache.compiles(""), cache.compiles("")], [true, false]);
}

#[test]
fn eight_processes_may_fill_it_at_once() {
    let cache = Cache::empty("eight");
    let children = ["", "other text"]
        .repeat(4)
        .into_iter()
        .map(|special| cache.command(special).spawn().unwrap());
    let compilations = Vec::from_iter(children)
        .into_iter()
        .map(compiled)
        .filter(|&c| c);
    assert!(compilations.count() >= 2);
    assert_eq!(cache.files().len(), 2);
    assert!(!cache.compiles("") && !cache.compiles("other text"));
}

#[test]
fn a_writer_that_is_killed_leaves_no_entry() {
    let cache = Cache::empty("killed");
    let status = cache.command("killed").output().unwrap().status;
    assert_eq!(status.signal(), Some(libc::SIGXFSZ));
    let left = cache.files().remove(0);
    assert_eq!(fs::metadata(&left).unwrap().len(), 500);
    assert_eq!([cache.compiles(""), cache.compiles("")], [true, false]);

    let yesterday = SystemTime::now() - Duration::from_secs(86_400);
    File::open(&left).unwrap().set_modified(yesterday).unwrap();
    assert!(cache.compiles("other text") && !left.exists());
}

#[test]
fn a_full_or_unwritable_disk_costs_speed_only() {
    let cache = Cache::empty("full");
    assert!(cache.compiles("disk full") && cache.files().is_empty());
    // Unlike a missing permission, this stops root too.
    fs::remove_dir(&cache.0).unwrap();
    fs::write(&cache.0, "a file").unwrap();
    assert!(cache.compiles("") && cache.compiles(""));
}

#[test]
fn the_entries_used_longest_ago_make_room() {
    let cache = Cache::empty("bound");
    assert!(cache.compiles(""));
    let days_ago = |days: u64| SystemTime::now() - Duration::from_secs(days * 86_400);
    File::open(&cache.files()[0])
        .unwrap()
        .set_modified(days_ago(9))
        .unwrap();
    let names = [
        "000000000000000a.clbind",
        "000000000000000b.clbind",
        "notes.clbind",
    ];
    for (name, days) in names.into_iter().zip(1..) {
        let file = File::create(cache.0.join(name)).unwrap();
        file.set_len(200 << 20)
            .and(file.set_modified(days_ago(days)))
            .unwrap();
    }
    assert!(!cache.compiles("") && cache.compiles("other text") && !cache.compiles(""));
    assert_eq!(
        names.map(|name| cache.0.join(name).exists()),
        [true, false, true]
    );
}

#[test]
fn it_lives_in_the_users_cache_folder_and_can_be_turned_off() {
    let cache = Cache::empty("home");
    let compiles = |setting| {
        let mut command = cache.command("");
        command
            .env("CLBIND_CACHE", setting)
            .env("HOME", &cache.0)
            .env_remove("XDG_CACHE_HOME");
        compiled(command.spawn().unwrap())
    };
    assert_eq!(
        ["off", "", "", "off"].map(compiles),
        [true, true, false, true]
    );
    let caches = if cfg!(target_os = "macos") {
        "Library/Caches"
    } else {
        ".cache"
    };
    assert!(cache.0.join(caches).join("clbind").is_dir());
}

#[test]
fn a_checked_kernel_s_analysis_is_kept_with_its_program() {
    let cache = Cache::empty("analysis");
    // An entry that is made again is a new file.
    let identities = || {
        let inode = |path: PathBuf| (fs::metadata(&path).unwrap().ino(), path);
        std::collections::BTreeSet::from_iter(cache.files().into_iter().map(inode))
    };
    assert!(cache.compiles("checked"));
    let first = identities();
    assert_eq!(
        first.len(),
        4,
        "each of two variants has an analysis and a binary"
    );
    assert!(!cache.compiles("checked"));
    assert_eq!(identities(), first);
    for path in cache.files() {
        let bytes = fs::read(&path).unwrap();
        fs::write(path, &bytes[..bytes.len() - 1]).unwrap();
    }
    assert!(cache.compiles("checked"));
    assert!(!cache.compiles("checked"));
}
