//! How a kernel reads between and beyond pixels.

use super::pixels::check_has_images;
use crate::error::{Result, error};
use crate::lock::lock;
use crate::{Addressing, Coordinates, Device, Filter, Queue, driver};
use std::collections::hash_map::Entry;
use std::fmt;
use std::sync::Arc;

/// A `sampler_t` that the host chooses. Kernels take it as `&Sampler`.
///
/// ```
/// use clbind::{Addressing, Coordinates, Filter, Queue, Sampler};
///
/// let queue = Queue::new()?;
/// let smooth = Sampler::new(&queue, Coordinates::Pixels, Addressing::ClampToEdge, Filter::Linear)?;
/// # Ok::<(), clbind::Error>(())
/// ```
pub struct Sampler {
    pub(crate) handle: Arc<driver::Sampler>,
    pub(crate) device: Device,
    /// The sampler's settings, encoded as OpenCL C's `CLK_` constants.
    pub(crate) flags: u32,
}

impl Sampler {
    /// Creates a sampler for the device of `queue`, as in [the example](Self).
    ///
    /// # Errors
    /// Returns an error if the device has no images, or the addressing needs other coordinates.
    pub fn new(
        queue: &Queue,
        coordinates: Coordinates,
        addressing: Addressing,
        filter: Filter,
    ) -> Result<Self> {
        let device = queue.device().clone();
        check_has_images(&device)?;
        let repeats = matches!(addressing, Addressing::Repeat | Addressing::MirroredRepeat);
        if repeats && coordinates == Coordinates::Pixels {
            return Err(error!(
                InvalidArgument,
                "OpenCL leaves `Addressing::{addressing:?}` undefined with `Coordinates::Pixels`. \
                 Use `Coordinates::Normalized`."
            ));
        }
        let context = device.context()?;
        let handle = match lock(device.samplers()).entry((coordinates, addressing, filter)) {
            Entry::Occupied(known) => Arc::clone(known.get()),
            Entry::Vacant(place) => {
                let made = driver::Sampler::new(context, coordinates, addressing, filter)?;
                Arc::clone(place.insert(Arc::new(made)))
            }
        };
        let addressing = match addressing {
            Addressing::None => 0,
            Addressing::ClampToEdge => 2,
            Addressing::Clamp => 4,
            Addressing::Repeat => 6,
            Addressing::MirroredRepeat => 8,
        };
        let filter = if filter == Filter::Nearest {
            0x10
        } else {
            0x20
        };
        let flags = u32::from(coordinates == Coordinates::Normalized) | addressing | filter;
        Ok(Self {
            handle,
            device,
            flags,
        })
    }
}

impl fmt::Debug for Sampler {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Sampler").finish_non_exhaustive()
    }
}
