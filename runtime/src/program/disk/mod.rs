//! The binaries of built programs, kept from run to run. No failure here costs more than time.

mod entry;
mod folder;

use crate::{Device, driver};
use entry::Entry;
use folder::Folder;

/// Where each kernel adds to the cost of a binary, larger programs are left to the driver's own
/// cache: most of their kernels may never be launched.
const MAX_COSTLY_KERNELS: usize = 4;

/// One program's place in the cache.
pub(super) struct Place<'a> {
    folder: Folder,
    key: String,
    name: u64,
    device: &'a Device,
    options: &'a str,
}

impl<'a> Place<'a> {
    /// `None` if the cache is off.
    pub(super) fn of(device: &'a Device, text: &str, options: &'a str) -> Option<Self> {
        let (folder, info) = (Folder::chosen()?, device.info());
        let key = [
            &info.platform,
            &info.vendor,
            &info.name,
            &info.versions,
            &info.extensions,
            options,
            text,
        ]
        .join("\0");
        let name = entry::checksum(key.as_bytes());
        Some(Self {
            folder,
            key,
            name,
            device,
            options,
        })
    }

    /// The program, and the log of its first build.
    pub(super) fn load(&self) -> Option<(driver::Program, String)> {
        let bytes = self.folder.read(self.name).ok()?;
        let entry = Entry::decode(&bytes).filter(|entry| entry.key == self.key.as_bytes())?;
        let (context, device) = (self.device.context().ok()?, self.device.id());
        // SAFETY: only this user can have written it, it is whole, and its key is this driver's.
        let program = unsafe { driver::Program::load(context, device, entry.binary, self.options) };
        Some((program.ok()?, String::from_utf8_lossy(entry.log).into()))
    }

    pub(super) fn store(&self, program: &driver::Program, log: &str) {
        let is_small = || {
            program
                .kernel_count()
                .is_ok_and(|n| n <= MAX_COSTLY_KERNELS)
        };
        if self.device.info().has_costly_binaries && !is_small() {
            return;
        }
        let _ = self.folder.write(self.name, || {
            let binary = &program.binary().ok().filter(|binary| !binary.is_empty())?;
            let (key, log) = (self.key.as_bytes(), log.as_bytes());
            Some(Entry { key, log, binary }.encode())
        });
    }
}
