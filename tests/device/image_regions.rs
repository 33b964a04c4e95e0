//! Regions, fills and copies of images.

use clbind::ChannelOrder::Rgba;
use clbind::ChannelType::{Float, UnormInt8, UnsignedInt8};
use clbind::*;
use clbind_tests::{assert_error, queue};

/// Each image has 24 pixels, and the region is those of `$part`.
macro_rules! test_kind {
    ($name:ident, $kind:ident($($side:literal),+), $origin:expr, $size:expr, $part:expr) => {
        #[test]
        fn $name() -> Result<()> {
            let queue = queue();
            assert!($kind::formats(queue.device())?.contains(&(Rgba, UnormInt8)));
            let new = || $kind::new(&queue, $($side,)+ Rgba, UnormInt8);
            let (mut image, mut other, all) = (new()?, new()?, Vec::from_iter(0..24u32));
            let with = |part: [u32; 4], rest: u32| {
                let mut pixels = vec![rest; 24];
                (0..4).for_each(|i| pixels[$part[i] as usize] = part[i]);
                pixels
            };
            image.copy_from_buffer(&queue.upload(&all)?)?;
            assert_eq!(image.region($origin, $size)?.to_vec::<u32>()?, $part);

            other.fill(0x8081_fe01u32)?;
            other.region_mut($origin, $size)?.copy_from(&image.region($origin, $size)?)?;
            assert_eq!(other.to_vec::<u32>()?, with($part, 0x8081_fe01));
            other.region_mut($origin, $size)?.write(&[4u32, 3, 2, 1])?;
            image.copy_from(&other)?;
            let mut buffer = queue.zeros::<u32>(24)?;
            image.copy_to_buffer(&mut buffer)?;
            assert_eq!(buffer.to_vec()?, with([4, 3, 2, 1], 0x8081_fe01));
            image.region_mut($origin, $size)?.fill(5u32)?;
            assert_eq!(image.to_vec::<u32>()?, with([5; 4], 0x8081_fe01));
            Ok(())
        }
    };
}

test_kind!(of_a_row, Image1d(24), [3], [4], [3, 4, 5, 6]);
test_kind!(of_a_long_row, Image1dBuffer(24), [3], [4], [3, 4, 5, 6]);
test_kind!(
    of_rows,
    Image1dArray(6, 4),
    [1, 2],
    [2, 2],
    [13, 14, 19, 20]
);
test_kind!(
    of_a_picture,
    Image2d(6, 4),
    [1, 2],
    [2, 2],
    [13, 14, 19, 20]
);
test_kind!(
    of_pictures,
    Image2dArray(4, 3, 2),
    [1, 2, 0],
    [2, 1, 2],
    [9, 10, 21, 22]
);
test_kind!(
    of_a_volume,
    Image3d(4, 3, 2),
    [1, 2, 0],
    [2, 1, 2],
    [9, 10, 21, 22]
);

#[test]
fn a_picture_becomes_a_slice_of_a_volume() -> Result<()> {
    let queue = queue();
    let mut picture = Image2d::new(&queue, 2, 1, Rgba, UnormInt8)?;
    let mut volume = Image3d::new(&queue, 2, 1, 2, Rgba, UnormInt8)?;
    picture.write(&[1u32, 2])?;
    volume
        .region_mut([0, 0, 1], [2, 1, 1])?
        .copy_from(&picture.region([0, 0], [2, 1])?)?;
    assert_eq!(volume.to_vec::<u32>()?, [0, 0, 1, 2]);
    Ok(())
}

#[test]
fn a_buffer_may_start_inside_a_pixel() -> Result<()> {
    let queue = queue();
    let mut image = Image2d::new(&queue, 1, 1, Rgba, UnormInt8)?;
    let mut bytes = queue.upload(&[0u8, 1, 2, 3, 4, 0, 0])?;
    image.copy_from_buffer(&*bytes.slice(1..5)?.cast::<[u8; 4]>()?)?;
    image.copy_to_buffer(&mut *bytes.slice_mut(3..)?.cast_mut::<[u8; 4]>()?)?;
    assert_eq!(bytes.to_vec()?, [0, 1, 2, 1, 2, 3, 4]);
    Ok(())
}

#[test]
fn what_does_not_fit_is_refused_with_both_numbers() -> Result<()> {
    let queue = queue();
    let new = |width, ty| Image2d::new(&queue, width, 2, Rgba, ty);
    let mut image = new(4, UnormInt8)?;
    let refused = |outcome, part| assert_error(outcome, ErrorKind::InvalidArgument, &[part]);
    refused(
        image.region([1, 1], [3, 2]).map(drop),
        "reaches to 3 in y, but the image of [4, 2] ends at 2",
    );
    refused(
        image.region_mut([usize::MAX, 0], [1, 1]).map(drop),
        "18446744073709551616 in x",
    );
    refused(
        image.region_mut([0, 0], [1, 2])?.write(&[0u32; 3]),
        "the region has 2 pixels, but the host's slice has 3",
    );
    refused(
        image.copy_from_buffer(&queue.zeros::<u32>(7)?),
        "8 pixels, but the buffer has 7",
    );
    refused(
        image.copy_to_buffer(&mut queue.zeros::<u32>(9)?),
        "8 pixels, but the buffer has 9",
    );
    refused(image.fill(0u8), "has 4 bytes, but `u8` has 1");
    refused(
        image.copy_from(&new(3, UnormInt8)?),
        "[4, 2, 1] of Rgba with UnormInt8 and the source is [3, 2, 1]",
    );
    refused(image.copy_from(&new(4, Float)?), "Rgba with Float");
    refused(
        image.copy_from(&new(4, UnsignedInt8)?),
        "Rgba with UnsignedInt8",
    );
    let mut empty = image.region_mut([4, 0], [0, 2])?;
    empty.fill(1u32)?;
    assert_eq!(
        (empty.to_vec::<u32>()?, image.to_vec::<u32>()?),
        (vec![], vec![0; 8])
    );
    Ok(())
}
