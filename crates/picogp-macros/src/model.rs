//! `include_model!`.

use std::path::Path;
use std::{env, fs};

use picogp::Real;
use picogp::file::{AnyFile, FileError, FloatFile, ModelFile};
use proc_macro2::{Literal, TokenStream};
use quote::quote;

use crate::request::Constant;

pub fn constant(path: &str) -> Result<Constant, String> {
    let folder = env::var("CARGO_MANIFEST_DIR")
        .map_err(|_| "CARGO_MANIFEST_DIR must name the folder that the path starts from")?;
    let path = Path::new(&folder).join(path).display().to_string();
    let bytes = fs::read(&path).map_err(|cause| format!("cannot read {path}: {cause}"))?;
    let Constant { of_type, value } =
        embed(&bytes).map_err(|cause| format!("{path}: {}", explain(cause)))?;
    // This tells cargo to build again when the file changes, and links nothing.
    let value = quote!({ const _: &[u8] = ::core::include_bytes!(#path); #value });
    Ok(Constant { of_type, value })
}

pub fn explain(error: FileError) -> String {
    let (held, opener) = match error {
        FileError::FixedPoint => ("a model in fixed point", "IntegerFile"),
        FileError::Grid => ("a grid", "GridFile"),
        FileError::Basis => ("a saved basis learner", "SavedLearner"),
        other => return other.to_string(),
    };
    format!("`include_model!` does not take {held}; use `picogp::file::{opener}::open`")
}

pub fn embed(bytes: &[u8]) -> Result<Constant, FileError> {
    let mut words = vec![0u64; bytes.len().div_ceil(8)];
    let aligned = &mut bytemuck::cast_slice_mut(&mut words)[..bytes.len()];
    aligned.copy_from_slice(bytes);
    match AnyFile::open(aligned)? {
        AnyFile::F32(FloatFile::Model(file)) => Ok(embed_as(&file, quote!(f32))),
        AnyFile::F64(FloatFile::Model(file)) => Ok(embed_as(&file, quote!(f64))),
        AnyFile::F32(_) | AnyFile::F64(_) => Err(FileError::Grid),
        AnyFile::Fixed(_) => Err(FileError::FixedPoint),
    }
}

fn embed_as<T: Real>(file: &ModelFile<'_, T>, float: TokenStream) -> Constant {
    let (set, memory, (counts, lens, flags, method)) = file.__for_macro();
    let is_classifier = file.classifier().is_some();
    let of_type = quote!(::picogp::file::Included<#float, #set, #is_classifier>);

    let (len, memory) = (memory.len() / size_of::<T>(), Literal::byte_string(&memory));
    let (inputs, targets) = (file.input_names(), file.target_names());
    let value = quote! {
        // A static is in flash once, however often a `const` that refers to it is used.
        static MEMORY: [#float; #len] = <#of_type>::__numbers(*#memory);
        let words = ([#(#counts),*], [#(#lens),*], [#(#flags),*], [#(#method),*]);
        <#of_type>::__from_macro_unchecked(&MEMORY, words, [&[#(#inputs),*], &[#(#targets),*]])
    };
    Constant { of_type, value }
}
