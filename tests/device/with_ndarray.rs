//! The feature `ndarray`.

use clbind::{ErrorKind, Result};
use clbind_tests::{assert_error, queue};
use ndarray::{Array, ShapeBuilder, array, s};

#[test]
fn an_array_of_any_layout_arrives_in_its_logical_order() -> Result<()> {
    let queue = queue();
    let matrix = array![[1, 2, 3], [4, 5, 6]];
    let by_columns = Array::from_shape_vec((2, 3).f(), vec![1, 4, 2, 5, 3, 6]).unwrap();
    let row = array![7, 8];
    for (array, expected) in [
        (matrix.view(), &[1, 2, 3, 4, 5, 6][..]),
        (by_columns.view(), &[1, 2, 3, 4, 5, 6]),
        (matrix.t(), &[1, 4, 2, 5, 3, 6]),
        (matrix.slice(s![.., ..;2]), &[1, 3, 4, 6]),
        (matrix.slice(s![..;-1, 1..]), &[5, 6, 2, 3]),
        (matrix.slice(s![..0, ..]), &[]),
        (row.broadcast((2, 2)).unwrap(), &[7, 8, 7, 8]),
    ] {
        let buffer = queue.upload_ndarray(&array)?;
        assert_eq!(buffer.to_vec()?, expected);
        assert_eq!(buffer.to_ndarray(array.dim())?, array);
    }
    Ok(())
}

#[test]
fn a_shape_that_does_not_fit_is_an_error() -> Result<()> {
    let queue = queue();
    let buffer = queue.zeros::<u8>(6)?;
    for shape in [(2, 2), (2, 4), (usize::MAX, 3)] {
        assert_error(
            buffer.to_ndarray(shape),
            ErrorKind::InvalidArgument,
            &["the shape [", "6 elements"],
        );
    }
    let one = array![1u8];
    assert_error(
        queue.upload_ndarray(&one.broadcast(1 << 60).unwrap()),
        ErrorKind::Limit,
        &[],
    );
    Ok(())
}
