//! Saving the programs that a driver has built, so that other compilers can be given them.

use std::ffi::c_void;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::PathBuf;

const PROGRAM_SOURCE: u32 = 0x1164;

type GetProgramInfo = unsafe extern "system" fn(usize, u32, usize, *mut u8, *mut usize) -> i32;

/// The folder to save programs in, if they are to be saved.
pub(crate) fn folder() -> Option<PathBuf> {
    std::env::var_os("CLBIND_SHIM_PROGRAMS").map(PathBuf::from)
}

/// Writes a program's source to [`folder`]. The file's first line is a comment that holds the options.
/// `get_info` is the driver's `clGetProgramInfo`.
pub(crate) fn save(get_info: *mut c_void, program: usize, options: &str) {
    let Some(folder) = folder() else {
        return;
    };
    // SAFETY: the function has this type, the program has just been built, and the text has room.
    let source = unsafe {
        let get_info: GetProgramInfo = std::mem::transmute(get_info);
        let mut size = 0;
        let nowhere = std::ptr::null_mut();
        assert_eq!(get_info(program, PROGRAM_SOURCE, 0, nowhere, &mut size), 0);
        let mut text = vec![0; size];
        let place = text.as_mut_ptr();
        assert_eq!(get_info(program, PROGRAM_SOURCE, size, place, &mut size), 0);
        text
    };
    let source = source.strip_suffix(&[0]).unwrap_or(&source);
    let contents = [format!("// {options}\n").as_bytes(), source].concat();

    // A program that several tests build is saved once.
    let mut hasher = DefaultHasher::new();
    contents.hash(&mut hasher);
    let name = format!("{:016x}.cl", hasher.finish());
    std::fs::write(folder.join(name), contents).unwrap();
}
