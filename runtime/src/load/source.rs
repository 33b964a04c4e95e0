//! [`Source`], with which a user says what to load.

use crate::types::MacroValue;
use std::path::PathBuf;

/// OpenCL C that is chosen at run time, for the `load` of a `#[kernel(program = ...)]`.
///
/// Nothing is read or checked until `load` is called.
///
/// ```
/// use clbind::{Queue, Slice, Source, kernel};
///
/// #[kernel(program = Filters)]
/// extern "OpenCL" {
///     #[grid(x.len())]
///     fn apply(x: &mut Slice<f32>);
/// }
///
/// let source = Source::text("#include <gain.h>")
///     .join(Source::text("kernel void louder(global real *x) { x[get_global_id(0)] *= GAIN; }"))
///     .header("gain.h", "#define GAIN 2")
///     .define("real", "float")
///     .options("-cl-mad-enable")
///     .link_name("apply", "louder");
///
/// let queue = Queue::new()?;
/// let mut x = queue.upload(&[1.0, 2.0])?;
/// Filters::load(&queue, source)?.apply(&queue, &mut x)?;
/// assert_eq!(x.to_vec()?, [2.0, 4.0]);
/// # Ok::<(), clbind::Error>(())
/// ```
#[derive(Clone, Debug)]
#[must_use]
pub struct Source {
    /// The texts and files that are joined, in order.
    pub(super) parts: Vec<Part>,
    /// The name and the replacement text of each macro.
    pub(super) defines: Vec<(String, String)>,
    /// The macros of the device that are taken away.
    pub(super) undefined: Vec<String>,
    pub(super) options: Vec<String>,
    /// The folders that `#include` searches.
    pub(super) folders: Vec<PathBuf>,
    /// The name and the text of each header that is in no file.
    pub(super) headers: Vec<(String, String)>,
    /// Each renamed function, with the name of its kernel.
    pub(super) link_names: Vec<(String, String)>,
}

/// One of the pieces that a [`Source`] joins.
#[derive(Clone, Debug)]
pub(super) enum Part {
    Text(String),
    File(PathBuf),
}

/// A value that [`Source::define`] can take. `Display` would not do, since it writes `1.0` as an integer.
#[diagnostic::on_unimplemented(
    message = "`{Self}` cannot become an OpenCL C macro",
    label = "use a string, an integer of at most 64 bits, a float or `bool`"
)]
pub trait MacroText {
    #[doc(hidden)]
    fn spell(self) -> String;
}

impl<T: MacroValue> MacroText for T {
    fn spell(self) -> String {
        // An integer has no suffix, so that `##` can paste it.
        match self.number() {
            number if number.scalar.is_float() => number.to_string(),
            number => number.value().to_string(),
        }
    }
}

impl MacroText for String {
    fn spell(self) -> String {
        self
    }
}

impl MacroText for &String {
    fn spell(self) -> String {
        self.clone()
    }
}

impl MacroText for &str {
    fn spell(self) -> String {
        self.into()
    }
}

impl Source {
    fn of(part: Part) -> Self {
        Self {
            parts: vec![part],
            defines: Vec::new(),
            undefined: Vec::new(),
            options: Vec::new(),
            folders: Vec::new(),
            headers: Vec::new(),
            link_names: Vec::new(),
        }
    }

    /// Makes a source of this text. It can include only what [`header`](Self::header) and
    /// [`include`](Self::include) give.
    ///
    /// ```
    /// let source = clbind::Source::text(format!("kernel void set(global int *x) {{ *x = {}; }}", 7));
    /// ```
    pub fn text(text: impl Into<String>) -> Self {
        Self::of(Part::Text(text.into()))
    }

    /// Makes a source of this file, which may include others. A relative path starts at the current folder.
    ///
    /// ```
    /// let source = clbind::Source::file("kernels/filters.cl");
    /// ```
    pub fn file(path: impl Into<PathBuf>) -> Self {
        Self::of(Part::File(absolute(path.into())))
    }

    /// Returns this source followed by `other`. The settings of each hold for both.
    ///
    /// ```
    /// # use clbind::Source;
    /// let source = Source::text("typedef float real;").join(Source::file("kernels/filters.cl"));
    /// ```
    pub fn join(mut self, other: Self) -> Self {
        self.parts.extend(other.parts);
        self.defines.extend(other.defines);
        self.undefined.extend(other.undefined);
        self.options.extend(other.options);
        self.folders.extend(other.folders);
        self.headers.extend(other.headers);
        self.link_names.extend(other.link_names);
        self
    }

    /// Puts `#define name text` ahead of the source. If a name is defined twice, the later definition
    /// holds.
    ///
    /// The text is a string, an integer, a `bool`, or a float, which keeps its type and its exact value.
    ///
    /// ```
    /// # use clbind::Source;
    /// let source = Source::file("kernels/blur.cl").define("RADIUS", 3).define("SQ(x)", "((x) * (x))");
    /// ```
    pub fn define(mut self, name: impl Into<String>, text: impl MacroText) -> Self {
        self.defines.push((name.into(), text.spell()));
        self
    }

    /// Puts `#undef name` ahead of the source and of its definitions. This takes one of the device's own macros away, so
    /// that the source chooses its portable branch.
    ///
    /// ```
    /// let source = clbind::Source::file("kernels/fields.cl").undefine("__NV_CL_C_VERSION");
    /// ```
    pub fn undefine(mut self, name: impl Into<String>) -> Self {
        self.undefined.push(name.into());
        self
    }

    /// Adds options for the device's compiler, after those of `#[kernel]`.
    ///
    /// ```
    /// let source = clbind::Source::file("kernels/blur.cl").options("-cl-std=CL2.0 -cl-mad-enable");
    /// ```
    pub fn options(mut self, options: impl Into<String>) -> Self {
        self.options.push(options.into());
        self
    }

    /// Adds a folder for `#include` to search.
    ///
    /// ```
    /// let source = clbind::Source::text("#include <blur.h>").include("kernels/include");
    /// ```
    pub fn include(mut self, folder: impl Into<PathBuf>) -> Self {
        self.folders.push(absolute(folder.into()));
        self
    }

    /// Adds a header that is in no file. `#include` finds it ahead of the include folders, but
    /// after a file beside the one that includes it.
    ///
    /// ```
    /// let source = clbind::Source::file("kernels/blur.cl").header("config/size.h", "#define SIZE 8");
    /// ```
    pub fn header(mut self, name: impl Into<String>, text: impl Into<String>) -> Self {
        self.headers.push((name.into(), text.into()));
        self
    }

    /// Makes the declared function `function` launch the kernel that this source calls `kernel`.
    ///
    /// ```
    /// let source = clbind::Source::file("kernels/fields.cl").link_name("fft", format!("{}_fft", "bn254"));
    /// ```
    pub fn link_name(mut self, function: impl Into<String>, kernel: impl Into<String>) -> Self {
        self.link_names.push((function.into(), kernel.into()));
        self
    }
}

/// Makes a path absolute, so that a reload finds the same file after the current folder has changed.
fn absolute(path: PathBuf) -> PathBuf {
    std::path::absolute(&path).unwrap_or(path)
}
