//! What the examples share.

use std::error::Error;
use std::fs::File;
use std::io::BufWriter;

/// What an example's `main` returns.
pub type Outcome = Result<(), Box<dyn Error>>;

/// Writes rows of red, green, blue and alpha bytes as a PNG, to the program's argument or else to
/// `name`.
///
/// # Errors
/// If the file cannot be written.
pub fn save_picture(name: &str, [width, height]: [usize; 2], rgba: &[u8]) -> Outcome {
    let path = std::env::args().nth(1).unwrap_or(name.into());
    let file = File::create(&path).map_err(|cause| format!("cannot write {path}: {cause}"))?;
    let mut encoder =
        png::Encoder::new(BufWriter::new(file), width.try_into()?, height.try_into()?);
    encoder.set_color(png::ColorType::Rgba);
    let mut writer = encoder.write_header()?;
    writer.write_image_data(rgba)?;
    writer.finish()?;
    println!("wrote {path}");
    Ok(())
}
