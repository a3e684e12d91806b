//! TensorFlow's checkpoints and SavedModels. Graphs are passed over: only variables and signatures are shown.
//! <https://github.com/tensorflow/tensorflow/blob/master/tensorflow/core/util/tensor_bundle/tensor_bundle.h>

mod checkpoint;
pub mod dtypes;
mod messages;
mod saved_model;
mod slices;
mod strings;
pub mod structure;
mod table;

use super::detect::tensorflow::{SAVED_MODEL, main_file};
use super::{Opening, Readers};
use crate::Error;
use crate::container::{Folder, Member};
use crate::model::PythonStep;

const IMPORT: &[&str] = &["import tensorflow as tf"];

pub fn open_file(_: Readers, member: Member) -> Opening {
    Box::pin(async move {
        match member.file_name() {
            SAVED_MODEL => saved_model::open(member).await,
            _ => checkpoint::open(member).await,
        }
    })
}

pub fn open_folder(readers: Readers, folder: Folder) -> Opening {
    Box::pin(async move {
        let name = main_file(&folder).await?.ok_or(Error::Changed)?;
        let node = open_file(readers, folder.require(&name).await?).await.map_err(|error| error.within(&name))?;
        Ok(node.reached_by(PythonStep::member(&name)))
    })
}

fn malformed(cause: impl ToString) -> Error {
    Error::malformed("TensorFlow data", cause)
}
