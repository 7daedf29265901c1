//! A safe face on ggml's own GGUF writer and quantiser.

#![expect(unsafe_code, reason = "llama-cpp-2 wraps neither")]

use std::{
    ffi::CString,
    fs::File,
    io::{self, Write},
    path::Path,
    ptr,
};

use llama_cpp_sys_2 as sys;

/// GGUF starts its data, and each tensor, on a multiple of this.
const ALIGNMENT: usize = 32;
/// The values in one quantised block.
const BLOCK: usize = 32;
/// ggml cuts a longer name short.
const LONGEST_NAME: usize = 63;

/// How a tensor is stored.
#[derive(Clone, Copy, Debug)]
pub enum Precision {
    /// 32-bit floats.
    Full,
    /// Blocks of 8-bit numbers.
    Q8,
    /// Blocks of 4-bit numbers.
    Q4,
}

impl Precision {
    pub(super) fn name(self) -> &'static str {
        match self {
            Self::Full => "f32",
            Self::Q8 => "q8_0",
            Self::Q4 => "q4_0",
        }
    }

    fn kind(self) -> sys::ggml_type {
        match self {
            Self::Full => sys::GGML_TYPE_F32,
            Self::Q8 => sys::GGML_TYPE_Q8_0,
            Self::Q4 => sys::GGML_TYPE_Q4_0,
        }
    }
}

/// A file's header, being put together. It owns the context, which is valid until it is dropped.
pub(super) struct Gguf(*mut sys::gguf_context);

impl Gguf {
    pub fn new() -> Self {
        // SAFETY: it takes no arguments, and aborts rather than return null.
        Self(unsafe { sys::gguf_init_empty() })
    }

    pub fn set_integer(&mut self, key: &str, value: u32) -> io::Result<()> {
        // SAFETY: the key is a C string, which ggml copies.
        unsafe { sys::gguf_set_val_u32(self.0, CString::new(key)?.as_ptr(), value) };
        Ok(())
    }

    pub fn set_float(&mut self, key: &str, value: f32) -> io::Result<()> {
        // SAFETY: the key is a C string, which ggml copies.
        unsafe { sys::gguf_set_val_f32(self.0, CString::new(key)?.as_ptr(), value) };
        Ok(())
    }

    pub fn set_text(&mut self, key: &str, value: &str) -> io::Result<()> {
        let (key, value) = (CString::new(key)?, CString::new(value)?);
        // SAFETY: both are C strings, which ggml copies.
        unsafe { sys::gguf_set_val_str(self.0, key.as_ptr(), value.as_ptr()) };
        Ok(())
    }

    pub fn set_integers(&mut self, key: &str, values: &[i32]) -> io::Result<()> {
        let (key, data) = (CString::new(key)?, values.as_ptr().cast());
        // SAFETY: `data` points to that many values of the stated type, which ggml copies.
        unsafe {
            sys::gguf_set_arr_data(
                self.0,
                key.as_ptr(),
                sys::GGUF_TYPE_INT32,
                data,
                values.len(),
            )
        };
        Ok(())
    }

    pub fn set_texts(&mut self, key: &str, values: &[String]) -> io::Result<()> {
        let values = values
            .iter()
            .map(|value| CString::new(value.as_str()))
            .collect::<Result<Vec<_>, _>>()?;
        let (key, mut pointers) = (
            CString::new(key)?,
            Vec::from_iter(values.iter().map(|value| value.as_ptr())),
        );
        // SAFETY: each pointer is to a C string in `values`, which ggml copies.
        unsafe {
            sys::gguf_set_arr_str(self.0, key.as_ptr(), pointers.as_mut_ptr(), pointers.len())
        };
        Ok(())
    }

    /// `shape` has the slowest dimension first. Tensors must be appended in the order declared.
    pub fn declare_tensor(
        &mut self,
        name: &str,
        shape: &[usize],
        precision: Precision,
    ) -> io::Result<()> {
        // ggml aborts the process on any of these.
        let is_whole = matches!(shape, [columns] | [_, columns] if columns % BLOCK == 0)
            && !shape.contains(&0);
        let (shown, name) = (name, CString::new(name)?);
        // SAFETY: the name is a C string.
        let is_new = unsafe { sys::gguf_find_tensor(self.0, name.as_ptr()) } < 0;
        if !is_whole || !is_new || shown.len() > LONGEST_NAME {
            let message = format!("cannot store a tensor {shown:?} of shape {shape:?}");
            return Err(io::Error::other(message));
        }
        let sizes: Vec<i64> = shape.iter().rev().map(|&size| size as i64).collect();
        // SAFETY: the scratch context has room for one tensor's description, and `gguf_add_tensor`
        // copies that description before the context is freed.
        unsafe {
            let scratch = sys::ggml_init(sys::ggml_init_params {
                mem_size: sys::ggml_tensor_overhead(),
                mem_buffer: ptr::null_mut(),
                no_alloc: true,
            });
            let tensor = sys::ggml_new_tensor(
                scratch,
                precision.kind(),
                sizes.len() as i32,
                sizes.as_ptr(),
            );
            sys::ggml_set_name(tensor, name.as_ptr());
            sys::gguf_add_tensor(self.0, tensor);
            sys::ggml_free(scratch);
        }
        Ok(())
    }

    pub fn write_header(self, path: &Path) -> io::Result<TensorData> {
        // SAFETY: the buffer has the size that ggml asks for.
        let header = unsafe {
            let mut header = vec![0_u8; sys::gguf_get_meta_size(self.0)];
            sys::gguf_get_meta_data(self.0, header.as_mut_ptr().cast());
            header
        };
        let mut file = File::create(path)?;
        file.write_all(&header)?;
        Ok(TensorData(file))
    }
}

impl Drop for Gguf {
    fn drop(&mut self) {
        // SAFETY: nothing uses the context after this.
        unsafe { sys::gguf_free(self.0) };
    }
}

/// The rest of the file.
pub(super) struct TensorData(File);

impl TensorData {
    pub fn append(
        &mut self,
        values: &[f32],
        columns: usize,
        precision: Precision,
    ) -> io::Result<()> {
        if columns == 0 || !columns.is_multiple_of(BLOCK) {
            return Err(io::Error::other("a tensor's rows are not whole blocks"));
        }
        let (kind, rows) = (precision.kind(), values.len() / columns);
        // SAFETY: `values` holds `rows` rows of whole blocks, and `bytes` has room for them all.
        let bytes = unsafe {
            let size = sys::ggml_row_size(kind, columns as i64) * rows;
            let mut bytes = vec![0_u8; size.next_multiple_of(ALIGNMENT)];
            let out = bytes.as_mut_ptr().cast();
            sys::ggml_quantize_chunk(
                kind,
                values.as_ptr(),
                out,
                0,
                rows as i64,
                columns as i64,
                ptr::null(),
            );
            bytes
        };
        self.0.write_all(&bytes)
    }
}
