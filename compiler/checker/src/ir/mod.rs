//! The intermediate representation, or IR, on which all of the checker's stages work.
//!
//! A [`Module`] is one kernel with the functions that it reaches. Nothing in it is undefined, and
//! nothing is left to a compiler's choice: lowering has settled the order of evaluation, the
//! conversions and the meaning of the built-in functions.

mod arena;
mod builder;
mod collective;
mod copier;
mod dump;
mod expression;
mod group_loops;
mod instruments;
mod statement;
mod types;
mod validate;
mod visit;

pub use arena::{Arena, Counter, Id};
pub use builder::Builder;
pub use collective::{Collective, Combination, Group, Outcome};
pub use copier::Copier;
pub use expression::{
    BUFFER_FENCES, Expression, ExpressionId, ExpressionKind, LOCAL_FENCE, Offset,
    PACKED_OFFSET_BITS, PointerPart, PureCall, Unary, sampler,
};
pub use group_loops::{ARRAY_PADDING, GroupLoops, SubGroupSize};
pub use instruments::{Cells, FENCE_KINDS, Instrumented, NOWHERE, WatchedAccess};
pub use statement::{
    Access, Argument, Arm, Block, Bound, BuiltinCall, BuiltinKind, Case, Check, CheckId, Condition,
    Contraction, Filter, Label, LabelId, Loop, Statement, StatementId, StatementKind,
};
pub use types::{Array, Field, Numeric, Pointer, Record, RecordId, Type};
pub use validate::validate;
pub use visit::{contains, count_statements, outward_exits, walk, walk_blocks_mut};

use clbind_model::{Space, Span};
use std::sync::Arc;

/// The last parameters of a kernel that has checks: a buffer of fault records, and the index of the record that this
/// launch writes.
pub const RECORD_PARAMETERS: &str = "global ulong *records, uint index";
/// The arguments that hand [`RECORD_PARAMETERS`] on.
pub const RECORD_ARGUMENTS: &str = "records, index";

pub type FunctionId = Id<Function>;
pub type VariableId = Id<Variable>;
pub type ObjectId = Id<Object>;

#[derive(Default)]
pub struct Module {
    /// Each function comes after those that it calls.
    pub functions: Arena<Function>,
    pub variables: Arena<Variable>,
    pub objects: Arena<Object>,
    /// Each expression comes after its operands.
    pub expressions: Arena<Expression>,
    pub arrays: Arena<Array>,
    pub records: Arena<Record>,
    pub statements: Counter<Statement>,
    pub checks: Counter<Check>,
    pub labels: Counter<Label>,
    pub entry: Entry,
    /// The pragmas that enable extensions, and the definitions of the structs and unions, as OpenCL C. They are kept as
    /// text from `clbind_syntax`, since the code of an unchecked kernel uses them too.
    pub declarations: String,
    /// Set once a pass has removed checks or rewritten accesses. Until then, each access is guarded by
    /// a check of its own pointer.
    pub accesses_may_lack_checks: bool,
    /// Set once a pass has merged or moved checks. Until then, a check stands just before the statements that it guards.
    pub checks_may_be_distant: bool,
    /// How many sites the pass `number_sites` has given out.
    pub site_count: usize,
}

pub struct Function {
    pub name: Arc<str>,
    pub span: Span,
    pub parameters: Vec<VariableId>,
    pub result: Type,
    pub body: Block,
    /// The setting of `#pragma OPENCL FP_CONTRACT` for this function, if the source has that pragma.
    pub contraction: Option<Contraction>,
    /// Set if the body is empty only because the macro does not know a device function's text.
    pub is_stand_in: bool,
}

#[derive(Clone)]
pub struct Variable {
    /// The name in the source. A temporary has none.
    pub name: Option<Arc<str>>,
    pub span: Span,
    pub ty: Type,
    pub storage: Storage,
    pub is_volatile: bool,
    /// The alignment in bytes, which is never less than that of the type.
    pub align: u64,
    /// The object that pointers to this variable refer to, if its address is taken.
    pub object: Option<ObjectId>,
    /// Set if the source gives the variable no initial value, so that its zero counts as unwritten.
    pub lacks_initializer: bool,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Storage {
    /// The variable is a parameter, or a statement declares it.
    Private,
    /// The variable is private, and lives from one `WorkItems` statement to another. So it is kept in an array that has
    /// an element for each work-item, and no statement declares it.
    PerWorkItem,
    /// The variable is an array of scalars that is kept for each work-item too, but the work-items' copies of each element
    /// are side by side. It is only used for accesses to single elements.
    Interleaved,
    /// The work-group shares the variable, which is reached only through pointers.
    Local,
    /// The variable is a constant that lasts as long as the program.
    Static {
        space: Space,
        initializer: ExpressionId,
    },
}

/// Something that a pointer or an image refers to. An access must stay inside one object.
#[derive(Clone)]
pub struct Object {
    pub kind: ObjectKind,
    pub name: Arc<str>,
    pub space: Space,
    /// The size in bytes of the elements that a fault's message counts. For an array, those are the innermost elements.
    pub element_bytes: u64,
    /// The type of the object's innermost elements, if that is a scalar or a vector.
    pub element: Option<Numeric>,
    /// Whether it is an array of arrays.
    pub has_rows: bool,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum ObjectKind {
    /// The memory or the image that a launch gives to the kernel's parameter at this position.
    Argument(usize),
    Variable(VariableId),
    /// A string literal, which the object's name spells.
    String,
}

/// How a launch enters the module.
#[derive(Default)]
pub struct Entry {
    /// The name of the emitted kernel.
    pub name: String,
    /// The number of the source kernel's parameters.
    pub parameter_count: usize,
    pub kind: EntryKind,
}

#[expect(clippy::large_enum_variant, reason = "a module has only one")]
pub enum EntryKind {
    Checked(CheckedKernel),
    Unchecked(UncheckedKernel),
}

impl Default for EntryKind {
    fn default() -> Self {
        Self::Unchecked(UncheckedKernel::default())
    }
}

/// The emitted kernel. It calls the source's kernel as an ordinary function, and then records the work-item's fault, if
/// there was one.
pub struct CheckedKernel {
    pub function: FunctionId,
    /// What the function is given for each of its parameters.
    pub inputs: Vec<Input>,
    /// The local size that `reqd_work_group_size` demands.
    pub required_size: Option<[u64; 3]>,
    /// The size of sub-groups that `intel_reqd_sub_group_size` demands.
    pub required_sub_group_size: Option<u64>,
    /// Other attributes that may decide the size of sub-groups, as OpenCL C.
    pub vendor_attributes: Vec<String>,
    /// The objects in local memory that a work-group fills with zeros before the function starts.
    pub cleared: Vec<ObjectId>,
    /// Whether a launch may prove that some of those objects need no clearing.
    pub may_skip_clearing: bool,
    /// Whether a work-item writes its first fault to the launch's record when it happens, and not when the function returns.
    pub records_at_once: bool,
    /// Set once the function runs a whole work-group, and no longer one work-item.
    pub loops: Option<GroupLoops>,
    pub instrumented: Option<Instrumented>,
}

/// Something that a launch gives to a checked kernel.
#[derive(Clone, Copy)]
pub enum Input {
    /// The number, the struct or the sampler for the parameter at this position.
    Value(usize),
    Memory(Memory),
    Image(ObjectId),
    /// The flags of the sampler at this position, which OpenCL C cannot ask for.
    SamplerFlags(usize),
    /// The width of the `image1d_buffer_t` at this position, which PoCL cannot tell a kernel.
    BufferWidth(usize),
}

/// The argument for a pointer parameter.
#[derive(Clone, Copy)]
pub struct Memory {
    pub object: ObjectId,
    /// The alignment in bytes of the start of the memory.
    pub align: u64,
    /// Set if the launch passes a whole buffer, and the offset at which the memory starts in it.
    pub has_offset: bool,
    pub is_restrict: bool,
    pub is_const: bool,
}

/// A kernel that stays as it was written. The module has only the device functions that it calls.
#[derive(Default)]
pub struct UncheckedKernel {
    /// The kernel and its own helpers, as OpenCL C.
    pub text: String,
    pub wrappers: Vec<Wrapper>,
    /// Set if the functions that branch on a check must stay out of the kernel's own control flow, and so are not inlined.
    pub isolates_checks: bool,
}

/// The function through which an unchecked kernel calls a checked device function. It records any fault of the device
/// function.
pub struct Wrapper {
    pub function: FunctionId,
    /// How many arguments the device function takes.
    pub argument_count: usize,
    /// The wrapper's result type, name and parameters, as OpenCL C. The parameters are `a0`, `a1` and so on.
    pub signature: String,
    /// The declaration of a variable `result` of the result type, as OpenCL C.
    pub result: String,
}

impl Module {
    /// The functions that the emitted kernel calls directly: the source's kernel if that is checked, and otherwise the
    /// device functions.
    pub fn roots(&self) -> Vec<FunctionId> {
        match &self.entry.kind {
            EntryKind::Checked(kernel) => vec![kernel.function],
            EntryKind::Unchecked(kernel) => {
                let wrappers = kernel.wrappers.iter();
                wrappers.map(|wrapper| wrapper.function).collect()
            }
        }
    }

    /// The entry, unless the kernel's own code is left unchecked.
    pub fn checked_kernel(&self) -> Option<&CheckedKernel> {
        match &self.entry.kind {
            EntryKind::Checked(kernel) => Some(kernel),
            EntryKind::Unchecked(_) => None,
        }
    }

    /// The arguments of a checked kernel's pointer parameters.
    pub fn memory_arguments(&self) -> impl Iterator<Item = Memory> {
        let inputs = self.checked_kernel().into_iter().flat_map(|it| &it.inputs);
        inputs.filter_map(|input| match *input {
            Input::Memory(memory) => Some(memory),
            _ => None,
        })
    }

    /// Whether an object is the image that a launch gives to a checked kernel.
    pub fn is_image(&self, id: ObjectId) -> bool {
        let mut inputs = self.checked_kernel().into_iter().flat_map(|it| &it.inputs);
        inputs.any(|input| matches!(*input, Input::Image(object) if object == id))
    }

    /// See [`CheckedKernel::records_at_once`].
    pub fn records_at_once(&self) -> bool {
        self.checked_kernel().is_some_and(|it| it.records_at_once)
    }

    /// How the kernel runs its work-groups, if it does so by loops of its own.
    pub fn group_loops(&self) -> Option<&GroupLoops> {
        self.checked_kernel()?.loops.as_ref()
    }

    /// The kernel's instruments, if it has any.
    pub fn instrumented(&self) -> Option<&Instrumented> {
        self.checked_kernel()?.instrumented.as_ref()
    }

    /// The kernel's instruments for changing them, if it has any.
    pub fn instrumented_mut(&mut self) -> Option<&mut Instrumented> {
        self.checked_kernel_mut()?.instrumented.as_mut()
    }

    /// See [`UncheckedKernel::isolates_checks`].
    pub fn isolates_checks(&self) -> bool {
        matches!(&self.entry.kind, EntryKind::Unchecked(kernel) if kernel.isolates_checks)
    }

    /// The entry for changing it, unless the kernel's own code is left unchecked.
    pub fn checked_kernel_mut(&mut self) -> Option<&mut CheckedKernel> {
        match &mut self.entry.kind {
            EntryKind::Checked(kernel) => Some(kernel),
            EntryKind::Unchecked(_) => None,
        }
    }
}
