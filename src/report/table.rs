//! A table that the terminal, the job summary and the page all show.

/// Its cells hold users' text as it is, so every format escapes them.
pub struct Table {
    pub title: &'static str,
    pub remark: String,
    pub head: Vec<String>,
    pub rows: Vec<Vec<String>>,
}

impl Table {
    pub fn new<const N: usize>(
        title: &'static str,
        remark: impl Into<String>,
        head: [&str; N],
        rows: impl Iterator<Item = [impl Into<String>; N]>,
    ) -> Self {
        Self {
            title,
            remark: remark.into(),
            head: head.map(str::to_owned).into(),
            rows: rows.map(|row| row.map(Into::into).into()).collect(),
        }
    }
}
