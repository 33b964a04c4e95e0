//! The model's enums in generated code.

use clbind_model::{Access, ImageKind, Scalar, Space, formula::Operator};
use clbind_syntax::OpenKind;
use proc_macro2::TokenStream;
use quote::quote;

pub(super) trait Variant {
    /// The path to this value, by way of the runtime's hidden module.
    fn path(self, private: &TokenStream) -> TokenStream;
}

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
