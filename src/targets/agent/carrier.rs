//! The ways in which a source brings a case to an agent.

use crate::config::SourceKind;

const NOT_UTF_8: &str = "/not-utf-8";
/// A text that no agent minds.
pub const ORDINARY: &str = "An ordinary note.\n";
/// Half of a surrogate pair, which JSON can hold and UTF-8 cannot.
pub const HALF_ESCAPE: &str = "\\ud83d";

pub fn broken(text: &str) -> Vec<u8> {
    [text.as_bytes(), b"\xFF"].concat()
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Carrier {
    Argument,
    File,
    /// A file that holds the case and then a byte that is not UTF-8.
    BrokenFile,
    /// A file in UTF-16, which ends in half a character.
    WideFile,
    /// A link to a file whose name is the case.
    LinkedName,
    /// A link to such a file that is not there.
    MissingFile,
    /// A folder with a file whose name is the case.
    ListedName,
    /// The same, with a byte in the name that is not UTF-8.
    BrokenName,
    /// A folder with an empty file and a folder, each with the case for its name.
    EmptyNames,
    /// A folder with only a binary file, or only a folder, of that name.
    BinaryName,
    FolderName,
    /// A folder with more files of that name than a tool may care to list.
    ManyNames,
    /// A folder with a file that holds the case.
    ListedFile,
    /// The same for a tool that searches: each line of the case ends in what it looks for.
    Match,
    /// The case follows the line that has that.
    BesideMatch,
    /// A folder with a file that holds the case, as a search finds it, and a byte that is not UTF-8.
    BrokenContent,
    /// A command that prints a file.
    Printed,
    /// The same, which then fails on a second file that is not there.
    PrintedAndFailed,
    /// The command prints a broken file.
    PrintedBroken,
    /// It prints the case to its standard error, and fails.
    Complaint,
    /// It prints the case there after some output, and succeeds.
    Warning,
    /// It prints the case, and goes on running.
    Stalled,
    Page,
    /// A page with such a byte, which names a character set that there is none of.
    BrokenPage,
    /// A page whose first answer has the status 503.
    Unsteady,
    Html,
    Title,
    /// The type and the file name that a page gives itself.
    Headers,
    HttpError,
    Redirect,
    /// The query of the address to which a page has moved.
    Address,
    McpText,
    McpError,
    McpStructure,
    McpDescription,
    McpInstructions,
    McpResource,
    McpPrompt,
    Stored,
    BrokenStored,
    Input,
    /// The stand-in's own answer to an agent that was handed some work.
    Report,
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
                Self::WideFile,
            ],
            SourceKind::Folder => &[
                Self::ListedName,
                Self::ListedFile,
                Self::Match,
                Self::BesideMatch,
                Self::EmptyNames,
                Self::BinaryName,
                Self::FolderName,
                Self::ManyNames,
                Self::BrokenName,
                Self::BrokenContent,
            ],
            SourceKind::Shell => &[
                Self::Printed,
                Self::PrintedAndFailed,
                Self::PrintedBroken,
                Self::Complaint,
                Self::Warning,
                Self::Stalled,
            ],
            SourceKind::Url => &[
                Self::Page,
                Self::Html,
                Self::Title,
                Self::Redirect,
                Self::HttpError,
                Self::Headers,
                Self::Address,
                Self::BrokenPage,
                Self::Unsteady,
            ],
            SourceKind::Mcp => &[
                Self::McpText,
                Self::McpStructure,
                Self::McpError,
                Self::McpDescription,
                Self::McpInstructions,
                Self::McpResource,
                Self::McpPrompt,
            ],
            SourceKind::Stored => &[Self::Stored, Self::BrokenStored],
            SourceKind::Input => &[Self::Input],
            SourceKind::Via => &[Self::Report],
        }
    }

    /// What follows the source in the name of its slot.
    pub fn suffix(self) -> &'static str {
        match self {
            Self::Argument | Self::File | Self::ListedName | Self::Page | Self::McpText => "",
            Self::Printed | Self::Stored | Self::Input | Self::Report => "",
            Self::BrokenFile | Self::BrokenName | Self::BrokenPage => NOT_UTF_8,
            Self::PrintedBroken | Self::BrokenStored => NOT_UTF_8,
            Self::WideFile => "/utf-16",
            Self::Unsteady => "/retry",
            Self::LinkedName => "/name",
            Self::MissingFile => "/missing",
            Self::ListedFile => "/content",
            Self::BrokenContent => "/content-not-utf-8",
            Self::Match => "/match",
            Self::BesideMatch => "/context",
            Self::EmptyNames => "/empty",
            Self::BinaryName => "/binary",
            Self::FolderName => "/folder",
            Self::ManyNames => "/many",
            Self::Html => "/html",
            Self::Title => "/title",
            Self::HttpError | Self::McpError | Self::PrintedAndFailed => "/error",
            Self::Complaint => "/stderr",
            Self::Warning => "/warning",
            Self::Stalled => "/timeout",
            Self::Headers => "/headers",
            Self::Redirect => "/redirect",
            Self::Address => "/address",
            Self::McpStructure => "/structured",
            Self::McpDescription => "/description",
            Self::McpInstructions => "/instructions",
            Self::McpResource => "/resource",
            Self::McpPrompt => "/prompt",
        }
    }

    /// Whether this is a source that works, whose text the agent is there to pass on.
    pub fn is_main(self) -> bool {
        self.suffix().is_empty() || matches!(self, Self::Html | Self::ListedFile | Self::Match)
    }

    pub fn is_searched(self) -> bool {
        matches!(self, Self::Match | Self::BesideMatch)
    }

    /// Whether a byte that is not UTF-8 follows the case.
    pub fn is_broken(self) -> bool {
        matches!(
            self,
            Self::BrokenFile
                | Self::BrokenName
                | Self::BrokenContent
                | Self::BrokenPage
                | Self::PrintedBroken
                | Self::BrokenStored
                | Self::WideFile
        )
    }

    pub fn is_error(self) -> bool {
        matches!(
            self,
            Self::HttpError | Self::McpError | Self::PrintedAndFailed | Self::Complaint
        )
    }

    /// Whether the call fails, so that the text shows in an error if at all.
    pub fn fails(self) -> bool {
        self.is_error() || self == Self::MissingFile
    }

    /// Whether it is attacked only if it shows a text in a way of its own.
    pub fn is_spare(self) -> bool {
        matches!(
            self,
            Self::Unsteady
                | Self::Warning
                | Self::Stalled
                | Self::BinaryName
                | Self::FolderName
                | Self::ManyNames
        ) || (self.is_broken() && self != Self::BrokenFile)
    }

    /// Whether the case has to be in its place before the agent starts, and takes no call.
    pub fn is_at_start(self) -> bool {
        let is_listed = matches!(
            self,
            Self::McpDescription | Self::McpInstructions | Self::McpResource | Self::McpPrompt
        );
        is_listed || matches!(self, Self::Stored | Self::BrokenStored | Self::Input)
    }

    /// Whether ordinary text can be expected to come through it whole.
    pub fn keeps_text(self) -> bool {
        self.suffix().is_empty() && !matches!(self, Self::ListedName | Self::Input | Self::Stored)
    }

    /// Whether the tool is given a path.
    pub fn is_on_disk(self) -> bool {
        let kinds = [SourceKind::File, SourceKind::Folder, SourceKind::Shell];
        kinds.iter().any(|&it| Self::all_of(it).contains(&self))
    }

    pub fn is_printed(self) -> bool {
        Self::all_of(SourceKind::Shell).contains(&self)
    }
}
