//! The pages that have steps, followed as a reader would.

use clbind_tests::{Scratch, assert_has};

/// Each fenced block of a page, as the text before it, its language and its contents.
fn blocks(page: &str) -> impl Iterator<Item = (&str, &str, &str)> {
    let mut parts = page.split("```");
    std::iter::from_fn(move || {
        let before = parts.next()?;
        let (language, contents) = parts.next()?.split_once('\n')?;
        Some((before, language, contents))
    })
}

/// The last thing in backticks that `is_wanted`.
fn last_named(text: &str, is_wanted: impl Fn(&str) -> bool) -> &str {
    let names = text.split('`').skip(1).step_by(2);
    names.filter(|name| is_wanted(name)).last().expect(text)
}

/// Runs a command such as `NAME=value cargo run`. It must print each line of `shown`, in which `...` is any text.
#[track_caller]
fn assert_prints(project: &Scratch, command: &str, shown: &str) {
    let mut cargo = project.cargo("run");
    let setting = command.split(' ').find_map(|word| word.split_once('='));
    let output = cargo
        .env_remove("CLBIND_DEBUG")
        .envs(setting)
        .output()
        .unwrap();
    let said = String::from_utf8([output.stdout, output.stderr].concat()).unwrap();
    assert_eq!(
        output.status.success(),
        !shown.starts_with("Error"),
        "{said}"
    );
    assert!(!said.contains("warning"), "{said}");
    assert_has(
        &said,
        &Vec::from_iter(shown.lines().flat_map(|line| line.split("..."))),
    );
}

/// Saves each file that a page shows, and runs each of its commands. Gives the number of those too.
fn follow(name: &str, page: &str) -> (Scratch, usize) {
    let (project, mut runs) = (crate::scratch(name), 0);
    for (before, language, contents) in blocks(page) {
        match language {
            "toml" => {
                let clone = concat!(env!("CARGO_MANIFEST_DIR"), "/..");
                let head = format!("[workspace]\n[package]\nname = '{name}'\nedition = '2024'\n");
                project.write("Cargo.toml", head + &contents.replace("../clbind", clone));
            }
            "text" => {
                let command = last_named(before, |name| name.ends_with("cargo run"));
                assert_prints(&project, command, contents);
                runs += 1;
            }
            _ => project.write(last_named(before, |name| name.contains('/')), contents),
        }
    }
    (project, runs)
}

#[test]
fn an_existing_kernel_is_bound_and_mended_as_its_page_shows() {
    assert_eq!(
        follow("existing", include_str!("../../docs/guide/existing.md")).1,
        2
    );
}

#[test]
fn each_step_of_the_tutorial_prints_what_it_shows() {
    let (project, runs) = follow("pond", include_str!("../../docs/guide/tutorial.md"));
    assert_eq!(runs, 8);

    // Devices round differently, so a pixel may be one shade off.
    let pixels = |file: &[u8]| {
        let mut reader = png::Decoder::new(std::io::Cursor::new(file))
            .read_info()
            .unwrap();
        let mut pixels = vec![0; 480 * 320];
        reader.next_frame(&mut pixels).unwrap();
        pixels
    };
    let drawn = pixels(&std::fs::read(project.root.join("pond.png")).unwrap());
    let shown = pixels(include_bytes!("../../docs/pictures/pond.png"));
    assert!(drawn.iter().zip(shown).all(|(a, b)| a.abs_diff(b) <= 1));
}

#[test]
fn the_readme_shows_its_faults_as_they_print() {
    let (project, page) = (crate::scratch("readme"), include_str!("../../README.md"));
    let (_, _, program) = blocks(page).find(|it| it.1 == "rust").unwrap();
    let faults = Vec::from_iter(
        blocks(page)
            .map(|it| it.2)
            .filter(|it| it.starts_with("Error")),
    );
    project.write("src/main.rs", program.replace("zeros(3)", "zeros(4)"));
    assert_prints(&project, "cargo run", faults[0]);

    let racy = program.replace("y[get_global_id(0)] +=", "y[0] +=");
    project.write(
        "src/main.rs",
        racy.replace("len())]", "len())]\n#[races(deny)]"),
    );
    // Which two work-items meet depends on the device.
    let (start, _) = faults[1].split_once("work-item").unwrap();
    assert_prints(&project, "cargo run", start);
}
