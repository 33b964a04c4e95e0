//! Writes the values of clbind's own enums, such as `Scalar`, as paths in generated code.

use clbind_model::{Access, ImageKind, Scalar, Space, formula::Operator};
use clbind_syntax::OpenKind;
use proc_macro2::TokenStream;
use quote::quote;

/// An enum whose values generated code can name.
pub(super) trait Variant {
    /// Returns the path of this value in the runtime's hidden module `private`.
    fn path(self, private: &TokenStream) -> TokenStream;
}

/// Implements [`Variant`] for each enum, given the names of its variants.
macro_rules! variants {
    ($($name:ident: $($variant:ident)+,)+) => {$(
        impl Variant for $name {
            fn path(self, private: &TokenStream) -> TokenStream {
                match self { $(Self::$variant => quote!(#private::$name::$variant),)+ }
            }
        }
    )+};
}

variants! {
    Access: ReadOnly WriteOnly ReadWrite,
    ImageKind: Image1d Image1dArray Image1dBuffer Image2d Image2dArray Image3d,
    OpenKind: Type Constant Runtime,
    Operator: Add Sub Mul Div Rem DivCeil Min Max Shl Shr BitAnd BitOr BitXor Eq Ne Lt Le Gt Ge And Or,
    Scalar: Char Uchar Short Ushort Int Uint Long Ulong Half Float Double,
    Space: Global Constant Local Private Generic,
}
