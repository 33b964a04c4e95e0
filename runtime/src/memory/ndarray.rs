//! Transfers of the crate ndarray's arrays.

use super::{Buffer, Slice, host_vec};
use crate::error::{Result, counted, error};
use crate::{DeviceType, Queue};
use ndarray::{Array, ArrayBase, Data, Dimension, IntoDimension};

impl Queue {
    /// Returns a buffer with an array's elements in their logical order, in which the last index changes fastest. The array may
    /// be transposed, sliced or broadcast.
    ///
    /// ```
    /// let matrix = ndarray::array![[1, 2, 3], [4, 5, 6]];
    /// let transposed = clbind::Queue::new()?.upload_ndarray(&matrix.t())?;
    /// assert_eq!(transposed.to_vec()?, [1, 4, 2, 5, 3, 6]);
    /// # Ok::<(), clbind::Error>(())
    /// ```
    ///
    /// # Errors
    /// Returns an error if the device or the host cannot hold the elements, or the driver fails.
    pub fn upload_ndarray<T, S, D>(&self, array: &ArrayBase<S, D>) -> Result<Buffer<T>>
    where
        T: DeviceType,
        S: Data<Elem = T>,
        D: Dimension,
    {
        if let Some(elements) = array.as_slice() {
            return self.upload(elements);
        }
        // A broadcast array may have far more elements than it holds, so the device's limit is tested ahead of the copy.
        super::allocation_size(self.device(), array.len() as u128, size_of::<T>())?;
        let mut elements = host_vec(array.len())?;
        array.iter().for_each(|&element| elements.push(element));
        self.upload(&elements)
    }
}

impl<T: DeviceType> Slice<T> {
    /// Reads the elements into an array of this shape, in which the last index changes fastest.
    ///
    /// ```
    /// let numbers = clbind::Queue::new()?.upload(&[1, 2, 3, 4, 5, 6])?;
    /// assert_eq!(numbers.to_ndarray((2, 3))?, ndarray::array![[1, 2, 3], [4, 5, 6]]);
    /// # Ok::<(), clbind::Error>(())
    /// ```
    ///
    /// # Errors
    /// Returns an error if the shape has another number of elements, the host is out of memory, or the driver or earlier work fails.
    pub fn to_ndarray<S: IntoDimension>(&self, shape: S) -> Result<Array<T, S::Dim>> {
        let shape = shape.into_dimension();
        let mismatch = || {
            error!(
                InvalidArgument,
                "the shape {:?} does not fit device memory of {}. Give a shape of as many, or take a part with `slice`.",
                shape.slice(),
                counted(self.len(), "element")
            )
        };
        if shape.size_checked() != Some(self.len()) {
            return Err(mismatch());
        }
        Array::from_shape_vec(shape.clone(), self.to_vec()?).map_err(|_| mismatch())
    }
}
