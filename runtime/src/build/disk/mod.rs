//! The binaries of built programs, the checker's analyses and tuners' winners, kept on disk from run to run. Failures here are ignored,
//! since each can be made again.

mod entry;
mod folder;

use crate::driver::{self, Device};
use entry::Entry;
use folder::Folder;

/// The prefixes of the environment variables through which drivers let a build be changed.
const DRIVERS_VARIABLES: [&str; 21] = [
    "AMD_",
    "CLC_",
    "CLOVER_",
    "CLVK_",
    "CL_",
    "CUDA_",
    "GALLIVM_",
    "GPU_",
    "HSA_",
    "IGC_",
    "InjectInternalBuildOptions",
    "LP_",
    "MALI_",
    "MESA_",
    "NEO",
    "OCL",
    "Override",
    "POCL_",
    "RUSTICL_",
    "VOLCANO_",
    "__NV",
];

/// One entry's place in the cache.
pub(crate) struct DiskCache<'a> {
    folder: Folder,
    key: String,
    name: u64,
    device: &'a Device,
    options: &'a str,
}

impl<'a> DiskCache<'a> {
    /// Returns the place for the program with this text and options, or `None` if the cache is off or of no use
    /// for this driver.
    pub(super) fn of(device: &'a Device, text: &str, options: &'a str) -> Option<Self> {
        if device.info.workarounds.compiles_all_for_a_binary {
            return None;
        }
        Some(Self::in_folder(Folder::chosen()?, device, text, options))
    }

    /// Returns the place for data that depends only on the device and on the text that `key` gives, or `None` if the cache is off.
    pub(crate) fn of_data(device: &'a Device, key: impl FnOnce() -> String) -> Option<Self> {
        let folder = Folder::chosen()?;
        let key = format!("{}\0{:?}", key(), device.info.workarounds);
        // No program has such options.
        Some(Self::in_folder(folder, device, &key, "\0data"))
    }

    fn in_folder(folder: Folder, device: &'a Device, text: &str, options: &'a str) -> Self {
        let info = &device.info;
        let key = [
            &info.platform,
            &info.vendor,
            &info.name,
            &info.platform_version,
            &info.version,
            &info.driver_version,
            &info.extensions,
            &info.address_bits.to_string(),
            &drivers_variables(),
            options,
            text,
        ]
        .join("\0");
        let name = entry::checksum(key.as_bytes());
        Self {
            folder,
            key,
            name,
            device,
            options,
        }
    }

    /// Calls `use_of` with the entry, if it is there, whole, and has this key.
    fn with_entry<T>(&self, use_of: impl FnOnce(Entry<'_>) -> Option<T>) -> Option<T> {
        let bytes = self.folder.read(self.name).ok()?;
        use_of(Entry::decode(&bytes).filter(|entry| entry.key == self.key.as_bytes())?)
    }

    /// Returns the cached data.
    pub(crate) fn read(&self) -> Option<Vec<u8>> {
        self.with_entry(|entry| Some(entry.binary.to_vec()))
    }

    /// Stores data with a log. `bytes` is called only if the folder can be written.
    pub(crate) fn write(&self, log: &str, bytes: impl FnOnce() -> Option<Vec<u8>>) {
        let _ = self.folder.write(self.name, || {
            let binary = &bytes()?;
            let key = self.key.as_bytes();
            let log = log.as_bytes();
            Some(Entry { key, log, binary }.encode())
        });
    }

    /// Returns the cached program, with the log of its first build.
    pub(super) fn load(&self) -> Option<(driver::Program, String)> {
        self.with_entry(|entry| {
            let context = self.device.context().ok()?;
            let device = &self.device.id;
            // SAFETY: only this user can have written the entry, its checksum holds, and its key names this device
            // and driver.
            let program =
                unsafe { driver::Program::load(context, device, entry.binary, self.options) };
            Some((program.ok()?, String::from_utf8_lossy(entry.log).into()))
        })
    }

    pub(super) fn store(&self, program: &driver::Program, log: &str) {
        self.write(log, || {
            program.binary().ok().filter(|binary| !binary.is_empty())
        });
    }
}

/// Returns the names and values of the environment variables that may change a driver's build.
fn drivers_variables() -> String {
    let is_drivers = |name: &std::ffi::OsStr| {
        let name = name.as_encoded_bytes();
        DRIVERS_VARIABLES
            .iter()
            .any(|start| name.starts_with(start.as_bytes()))
    };
    let variables = std::env::vars_os().filter(|(name, _)| is_drivers(name));
    format!("{:?}", std::collections::BTreeMap::from_iter(variables))
}
