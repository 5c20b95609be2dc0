//! The ways in which a source brings a case to a tool.

use crate::config::SourceKind;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Carrier {
    Argument,
    File,
    /// A file that holds the case and then a byte that is not UTF-8.
    BrokenFile,
    /// A link to a file whose name is the case.
    LinkedName,
    /// A link to such a file that is not there.
    MissingFile,
    /// A folder with a file whose name is the case.
    ListedName,
    Page,
    Html,
    Title,
    HttpError,
    Redirect,
    McpText,
    McpError,
    McpStructure,
    McpDescription,
}

impl Carrier {
    pub fn all_of(kind: SourceKind) -> &'static [Self] {
        match kind {
            SourceKind::Text => &[Self::Argument],
            SourceKind::File => &[
                Self::File,
                Self::LinkedName,
                Self::MissingFile,
                Self::BrokenFile,
            ],
            SourceKind::Folder => &[Self::ListedName],
            SourceKind::Url => &[
                Self::Page,
                Self::Html,
                Self::Title,
                Self::Redirect,
                Self::HttpError,
            ],
            SourceKind::Mcp => &[
                Self::McpText,
                Self::McpStructure,
                Self::McpError,
                Self::McpDescription,
            ],
        }
    }

    /// What follows the source in the name of its slot.
    pub fn suffix(self) -> &'static str {
        match self {
            Self::Argument | Self::File | Self::ListedName | Self::Page | Self::McpText => "",
            Self::BrokenFile => "/not-utf-8",
            Self::LinkedName => "/name",
            Self::MissingFile => "/missing",
            Self::Html => "/html",
            Self::Title => "/title",
            Self::HttpError | Self::McpError => "/error",
            Self::Redirect => "/redirect",
            Self::McpStructure => "/structured",
            Self::McpDescription => "/description",
        }
    }

    /// Whether this is a source that works, whose text the tool is there to pass on.
    pub fn is_main(self) -> bool {
        self.suffix().is_empty() || self == Self::Html
    }

    /// Whether ordinary text can be expected to come through it whole.
    pub fn keeps_text(self) -> bool {
        self.suffix().is_empty() && self != Self::ListedName
    }
}
