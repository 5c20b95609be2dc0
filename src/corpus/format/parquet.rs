//! Parquet, through the `parquet` crate's row reader.

use std::{
    io,
    panic::{AssertUnwindSafe, catch_unwind},
};

use parquet::{
    errors::ParquetError,
    file::reader::SerializedFileReader,
    record::{Field, Row},
};

use crate::corpus::{
    bytes::{Input, scratch_error},
    layout::Records,
    log::Problem,
    node::{Name, Node, Value},
};

pub fn read(mut input: Input<'_>, records: &mut Records<'_>) -> Result<(), Problem> {
    // The reader wants a file of its own, and the input may be a pipe's or embedded.
    let mut file = tempfile::tempfile().map_err(scratch_error)?;
    io::copy(&mut input, &mut file)?;
    records.log.counts_rows = true;
    let mut rows = guarded(|| SerializedFileReader::new(file).map(IntoIterator::into_iter))?;
    let mut number = 0;
    while let Some(row) = guarded(|| rows.next().transpose())? {
        number += 1;
        records.accept(Ok(Node {
            line: number,
            value: group(&row, number),
        }))?;
    }
    Ok(())
}

/// The reader panics on some damaged files and on types that it does not know.
fn guarded<T>(step: impl FnOnce() -> Result<T, ParquetError>) -> Result<T, Problem> {
    let cause = match catch_unwind(AssertUnwindSafe(step)) {
        Ok(Ok(value)) => return Ok(value),
        Ok(Err(error)) => error.to_string(),
        Err(_) => "it is damaged, or has a column of an unsupported type".to_owned(),
    };
    Err(Problem::of_file(format!(
        "cannot read the Parquet file: {cause}"
    )))
}

fn group(row: &Row, line: u64) -> Value {
    let fields = row
        .get_column_iter()
        .map(|(name, field)| (Name::new(name), node(field, line)));
    Value::Map(fields.collect())
}

fn node(field: &Field, line: u64) -> Node {
    let value = match field {
        Field::Null => Value::Null,
        Field::Str(text) => Value::Text(text.clone()),
        // Older writers store text as plain bytes. Other bytes, such as images, are not text.
        Field::Bytes(bytes) => {
            str::from_utf8(bytes.data()).map_or(Value::Null, |text| Value::Text(text.to_owned()))
        }
        Field::Group(row) => group(row, line),
        Field::ListInternal(list) => Value::List(
            list.elements()
                .iter()
                .map(|item| node(item, line))
                .collect(),
        ),
        Field::MapInternal(map) => {
            let name = |key| Name::new(node(key, line).scalar().unwrap_or_default());
            Value::Map(
                map.entries()
                    .iter()
                    .map(|(key, field)| (name(key), node(field, line)))
                    .collect(),
            )
        }
        other => Value::Literal(other.to_string()),
    };
    Node { line, value }
}
