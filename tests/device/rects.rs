//! Rectangles of buffers.

use clbind::{DeviceType, ErrorKind, Rect, Result};
use clbind_tests::{assert_error, queue};

#[test]
fn a_box_moves_between_arrays_of_other_sides() -> Result<()> {
    let queue = queue();
    let volume = queue.upload(&Vec::from_iter(0..61u16))?;
    let (volume, part) = (
        volume.slice(1..)?,
        Rect::new([2, 1, 2]).at([3, 2, 1]).within([5, 4, 3]),
    );
    let (mut host, inside) = (
        [0; 12],
        Rect::new([2, 1, 2]).at([1, 1, 0]).within([3, 2, 2]),
    );
    volume.read_rect(part, &mut host, inside)?;
    assert_eq!(host, [0, 0, 0, 0, 34, 35, 0, 0, 0, 0, 54, 55]);

    let (mut written, mut copied) = (queue.zeros(4)?, queue.zeros(12)?);
    written.write_rect([2, 1, 2], &host, inside)?;
    copied.copy_rect_from(inside, &volume, part)?;
    assert_eq!(
        (written.to_vec()?, copied.to_vec()?),
        (vec![34, 35, 54, 55], host.to_vec())
    );
    Ok(())
}

#[test]
fn two_views_of_one_buffer_may_have_other_sides() -> Result<()> {
    let mut x = queue().upload(&[1, 2, 3, 4, 5, 6, 0, 0, 0, 0])?;
    let (left, mut right) = x.split_at_mut(6)?;
    right.copy_rect_from([2, 2], &left, Rect::new([2, 2]).at([1, 0]).within([3, 2]))?;
    assert_eq!(right.to_vec()?, [2, 3, 5, 6]);
    Ok(())
}

#[derive(Clone, Copy, Debug, PartialEq, DeviceType)]
#[repr(C)]
struct Padded {
    small: u8,
    large: u32,
}

#[test]
fn structs_with_padding_are_written() -> Result<()> {
    let host = Vec::from_iter((0..8).map(|i| Padded { small: i, large: 9 }));
    let mut x = queue().zeros(2)?;
    x.write_rect(
        [1, 1, 2],
        &host,
        Rect::new([1, 1, 2]).at([1, 1, 0]).within([2, 2, 2]),
    )?;
    assert_eq!(x.to_vec()?, [host[3], host[7]]);
    Ok(())
}

#[test]
fn what_does_not_fit_is_refused_with_both_numbers() -> Result<()> {
    let queue = queue();
    let (mut x, other, mut host) = (queue.upload(&[7u8; 12])?, queue.zeros(4)?, [1; 4]);
    let refused = |outcome, part| assert_error(outcome, ErrorKind::InvalidArgument, &[part]);
    let square = Rect::new([2, 2]).within([4, 3]);
    refused(
        x.read_rect(square.at([3, 0]), &mut host, [2, 2]),
        "reaches to 5 in x, but the device's array of [4, 3] ends at 4",
    );
    refused(
        x.write_rect(square.at([0, usize::MAX]), &host, [2, 2]),
        "18446744073709551617 in y",
    );
    refused(
        x.write_rect(square.within([4, 4]), &host, [2, 2]),
        "has 16 elements, but the device's array has 12",
    );
    refused(
        x.read_rect(square, &mut host, square),
        "has 12 elements, but the host's array has 4",
    );
    refused(
        x.copy_rect_from(square, &other, square),
        "but the source's array has 4",
    );
    refused(
        x.copy_rect_from(square, &other, [4, 1]),
        "is [4, 1], but that of this memory's array is [2, 2]",
    );
    refused(
        x.read_rect([usize::MAX; 3], &mut host, [usize::MAX; 3]),
        "but the device's array has 12",
    );
    x.write_rect([0, usize::MAX], &host, [0, usize::MAX])?;
    assert_eq!((x.to_vec()?, host), (vec![7; 12], [1; 4]));
    Ok(())
}
