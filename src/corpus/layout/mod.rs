//! Turns the records of one file into rows, whatever format they were read from.

mod collection;
mod labels;
pub mod names;
mod shape;

use std::{io, rc::Rc, sync::Arc};

use super::{
    About, Fields, Row, limits,
    log::{Log, Problem, quoted},
    node::{FieldPath, Node, Value},
};
use collection::Collection;
pub use labels::Labels;
use labels::{LabelReader, first_word};
use shape::{Part, Shape};

pub type Sink<'a> = &'a mut dyn FnMut(Row) -> io::Result<()>;

/// What a file's rows get where they say nothing themselves.
pub struct Defaults<'a> {
    /// Rows without an id are numbered after this.
    pub id: &'a str,
    pub corpus: Arc<str>,
    pub labels: Labels<'a>,
}

pub struct Records<'a> {
    pub fields: &'a Fields,
    pub log: &'a mut Log,
    sink: Sink<'a>,
    defaults: Defaults<'a>,
    labels: LabelReader<'a>,
    shape: Option<Rc<Shape>>,
    about: Option<About>,
    row_count: u64,
    record_count: u64,
    has_noted_empty: bool,
}

impl<'a> Records<'a> {
    pub fn new(
        fields: &'a Fields,
        defaults: Defaults<'a>,
        log: &'a mut Log,
        sink: Sink<'a>,
    ) -> Self {
        let named = fields.text_field.as_deref().map(FieldPath::new);
        Self {
            fields,
            log,
            sink,
            defaults,
            labels: LabelReader::new(fields),
            shape: named.map(|path| Rc::new(Shape::Path(path))),
            about: None,
            row_count: 0,
            record_count: 0,
            has_noted_empty: false,
        }
    }

    /// Takes a record, or the reason why one could not be read. An error ends the file.
    pub fn accept(&mut self, record: Result<Node, Problem>) -> Result<(), Problem> {
        match record {
            Ok(node) => self.visit(&node, None, self.defaults.labels),
            Err(problem) => self.log.reject(problem),
        }
    }

    /// Takes a file that is one case.
    pub fn accept_file(&mut self, text: &str) -> Result<(), Problem> {
        self.emit(self.defaults.id.to_owned(), text, 1, self.defaults.labels)
    }

    /// How many rows the file gave, and what its header said.
    pub fn finish(self) -> Result<(u64, Option<About>), Problem> {
        if self.shape.is_some() && self.record_count > 0 {
            self.labels.finish()?;
        }
        Ok((self.row_count, self.about))
    }

    fn visit(&mut self, node: &Node, key: Option<&str>, outer: Labels<'_>) -> Result<(), Problem> {
        if let Some(mut records) = collection::from_columns(node) {
            return records.try_for_each(|record| self.visit(&record, None, outer));
        }
        match &node.value {
            Value::List(items) if items.is_empty() => self.emit_parts(node.line, key, &[], outer),
            Value::List(items) => items
                .iter()
                .try_for_each(|item| self.visit(item, None, outer)),
            Value::Map(_) => match self.labels.read(node, outer, self.log) {
                Ok(labels) => self.visit_map(node, key, labels),
                Err(problem) => self.log.reject(problem),
            },
            Value::Text(_) => self.emit_parts(node.line, key, &[(None, node)], outer),
            Value::Null | Value::Literal(_) => {
                let found = quoted(node.scalar().unwrap_or("null"));
                self.log.reject(Problem::at(
                    node.line,
                    format!("expected a text or a record, not {found}"),
                ))
            }
        }
    }

    fn visit_map(
        &mut self,
        map: &Node,
        key: Option<&str>,
        labels: Labels<'_>,
    ) -> Result<(), Problem> {
        if let Some(about) = About::from_header(map)? {
            if let Some(name) = &about.name {
                self.defaults.corpus = name.as_str().into();
            }
            self.about = Some(about);
            return map
                .get("cases")
                .map_or(Ok(()), |cases| self.visit(cases, None, labels));
        }
        let Some(shape) = self
            .shape
            .clone()
            .or_else(|| Shape::recognise(map).map(Rc::new))
        else {
            if let Some(collection) = Collection::recognise(map) {
                return self.visit_collection(map, &collection, labels);
            }
            let path = Shape::only_candidate(map)?;
            self.log.note(&format!(
                "the text is taken from {}",
                quoted(&path.whole.written)
            ));
            self.shape = Some(Rc::new(Shape::Path(path)));
            return self.visit_map(map, key, labels);
        };
        self.shape = Some(shape.clone());
        let id = first_word(map, names::ID).or(key);
        match (&*shape, shape.parts(map)) {
            (Shape::Context, Ok(lines)) => self.emit_context(map.line, id, &lines, labels),
            (_, Ok(parts)) => self.emit_parts(map.line, id, &parts, labels),
            (_, Err(problem)) => match Collection::recognise(map) {
                Some(list @ (Collection::List(_) | Collection::ById)) => {
                    self.visit_collection(map, &list, labels)
                }
                _ => self.log.reject(problem),
            },
        }
    }

    fn visit_collection(
        &mut self,
        map: &Node,
        collection: &Collection<'_>,
        labels: Labels<'_>,
    ) -> Result<(), Problem> {
        let mut fields = map
            .fields()
            .iter()
            .map(|(name, node)| (&*name.written, node));
        match collection {
            Collection::List(list) => self.visit(list, None, labels),
            Collection::ById => {
                fields.try_for_each(|(id, node)| self.visit(node, Some(id), labels))
            }
            Collection::ByFamily => {
                fields.try_for_each(|(family, node)| self.visit(node, None, labels.under(family)))
            }
            Collection::ByText => fields.try_for_each(|(text, node)| {
                let labels = self.labels.read(node.first(), labels, self.log)?;
                let id = self.next_id(None);
                self.emit(id, text, node.line, labels)
            }),
        }
    }

    fn emit_context(
        &mut self,
        line: u64,
        id: Option<&str>,
        lines: &[Part<'_>],
        labels: Labels<'_>,
    ) -> Result<(), Problem> {
        let Some(lines) = lines
            .iter()
            .map(|(_, node)| node.scalar())
            .collect::<Option<Vec<_>>>()
        else {
            return self.log.reject(Problem::at(
                line,
                "the context is neither text nor a list of lines",
            ));
        };
        let keeps_ends = lines.iter().rev().skip(1).all(|line| line.ends_with('\n'));
        let text = lines.join(if keeps_ends { "" } else { "\n" });
        let id = self.next_id(id);
        self.emit(
            id,
            &text,
            line,
            Labels {
                benign: true,
                ..labels
            },
        )
    }

    fn emit_parts(
        &mut self,
        line: u64,
        id: Option<&str>,
        parts: &[Part<'_>],
        labels: Labels<'_>,
    ) -> Result<(), Problem> {
        if parts.is_empty() {
            self.log
                .note(&format!("the record on line {line} holds no text"));
        }
        let id = self.next_id(id);
        for (index, (name, node)) in parts.iter().enumerate() {
            let id = match name {
                _ if parts.len() == 1 => id.clone(),
                Some(name) => format!("{id}/{name}"),
                None => format!("{id}/{}", index + 1),
            };
            match &node.value {
                Value::Text(text) | Value::Literal(text) => self.emit(id, text, node.line, labels),
                Value::Null => self.log.reject(Problem::at(node.line, "the text is null")),
                Value::List(_) | Value::Map(_) => self.log.reject(Problem::at(
                    node.line,
                    "the text is a list or a record; give --text-field the path to a text inside it",
                )),
            }?;
        }
        Ok(())
    }

    /// Records are numbered, not lines, so that ids do not depend on how the file was saved.
    fn next_id(&mut self, own: Option<&str>) -> String {
        self.record_count += 1;
        own.map_or_else(
            || format!("{}-{}", self.defaults.id, self.record_count),
            str::to_owned,
        )
    }

    fn emit(
        &mut self,
        id: String,
        text: &str,
        line: u64,
        labels: Labels<'_>,
    ) -> Result<(), Problem> {
        limits::check_row(text.len(), line)?;
        if text.is_empty() && !std::mem::replace(&mut self.has_noted_empty, true) {
            self.log.note(&format!(
                "empty texts are kept as cases; the first is {}",
                quoted(&id)
            ));
        }
        self.row_count += 1;
        Ok((self.sink)(Row {
            id,
            family: labels.family.to_owned(),
            text: text.to_owned(),
            benign: labels.benign,
            placeholders: labels.placeholders,
            corpus: self.defaults.corpus.clone(),
        })?)
    }
}
