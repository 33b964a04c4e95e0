//! An image filter whose file is edited while it runs. Each strip of the picture is one version.
//!
//! The program makes the edits itself, in a copy of the file. An editor's would do the same.

#![forbid(unsafe_code)]

use clbind::{Queue, Slice, Source, Uchar4, kernel};
use clbind_examples::{Outcome, save_picture};
use std::fs;

const WIDTH: usize = 480;
const HEIGHT: usize = 80;

#[kernel(program = Filters)]
extern "OpenCL" {
    #[grid(width, out.len() / width)]
    fn filter(out: &mut Slice<Uchar4>, input: &Slice<Uchar4>, width: i32);
}

/// What an edit puts in place of the pixel's colour, and what the filter must then do.
type Edit = (&'static str, fn([u8; 4]) -> [u8; 4]);

const EDITS: [Edit; 4] = [
    ("pixel.zxy", |[r, g, b, a]| [b, r, g, a]),
    ("~pixel.xyz", |[r, g, b, a]| [!r, !g, !b, a]),
    // The typo is reported, and the filter above stays.
    ("pixl.xyz", |[r, g, b, a]| [!r, !g, !b, a]),
    ("pixel.xyz & (uchar)0xc0", |[r, g, b, a]| {
        [r & 0xc0, g & 0xc0, b & 0xc0, a]
    }),
];

fn main() -> Outcome {
    let queue = Queue::new()?;
    let colour = |i: usize| {
        [
            (i % WIDTH * 255 / WIDTH) as u8,
            (i / WIDTH * 3) as u8,
            160,
            255,
        ]
    };
    let photo = Vec::from_iter((0..WIDTH * HEIGHT).map(colour));
    let input = queue.upload(&Vec::from_iter(photo.iter().copied().map(Uchar4::from)))?;
    let mut out = queue.zeros(photo.len())?;

    let (original, file) = (
        include_str!("../../kernels/filter.cl"),
        std::env::temp_dir().join(format!("filter-{}.cl", std::process::id())),
    );
    fs::write(&file, original)?;
    let (mut filters, mut picture) = (Filters::load(&queue, Source::file(&file))?, photo.clone());
    for (edit, on_host) in EDITS {
        fs::write(&file, original.replace("pixel.xyz", edit))?;
        match filters.reload() {
            Ok(has_changed) => assert!(has_changed),
            Err(error) => println!("keeping the old filter: {error}"),
        }
        filters.filter(&queue, &mut out, &input, WIDTH as i32)?;
        let strip: Vec<[u8; 4]> = out.to_vec()?.into_iter().map(Into::into).collect();
        assert!(strip.iter().copied().eq(photo.iter().copied().map(on_host)));
        picture.extend(strip);
    }
    fs::remove_file(file)?;
    save_picture(
        "live_filter.png",
        [WIDTH, picture.len() / WIDTH],
        picture.as_flattened(),
    )
}
