//! What the examples share.

use std::error::Error;
use std::fs::File;
use std::io::BufWriter;

/// What an example's `main` returns.
pub type Outcome = Result<(), Box<dyn Error>>;

/// Writes rows of red, green, blue and alpha bytes to a PNG file.
///
/// # Errors
/// If the file cannot be written.
pub fn save_png(path: &str, [width, height]: [usize; 2], rgba: &[u8]) -> Outcome {
    let file = BufWriter::new(File::create(path)?);
    let mut encoder = png::Encoder::new(file, width.try_into()?, height.try_into()?);
    encoder.set_color(png::ColorType::Rgba);
    let mut writer = encoder.write_header()?;
    writer.write_image_data(rgba)?;
    Ok(writer.finish()?)
}
