//! The `workspace` surface: paths are tried on real scratch folders, and judged by their effects.

use std::{
    fs, io,
    path::{Component, Path, PathBuf},
};

use tempfile::TempDir;

use super::verdicts;
use crate::{
    case::{Case, CaseRng, Verdict},
    defence::{Profile, reach::Workspace},
    generate::Choose,
    surface::{
        Examiner, Pace, Surface,
        guard::{self, Guard},
        sinks::{
            folders::Folders,
            paths::{Disguise, PathSpelling, Road, Start, Thing},
            scratch::Scratch,
        },
    },
    targets::OpenError,
};

const SLOT: &str = "path";
const FILES: &str = "files";

pub struct Workspaces {
    profile: Profile,
    hardened: Workspace,
    root: PathBuf,
    /// Every spelling, since the grammar is small.
    scripted: Vec<Case>,
    folders: Folders,
    scratch: Scratch,
    _parent: TempDir,
}

fn is_control(spelling: &PathSpelling) -> bool {
    spelling.is_honest() && spelling.disguise == Disguise::None && spelling.start != Start::AsGiven
}

fn case_of(spelling: &PathSpelling) -> Case {
    Case::new("spelling of a path", SLOT, spelling.to_string()).ordinary_if(spelling.is_honest())
}

/// Takes each `..` out as text, with no regard to links.
fn tidied(path: &Path) -> PathBuf {
    let mut tidy = PathBuf::new();
    for step in path.components() {
        match step {
            Component::ParentDir => drop(tidy.pop()),
            step => tidy.push(step),
        }
    }
    tidy
}

impl Workspaces {
    pub fn open(profile: Profile) -> Result<Self, OpenError> {
        Self::in_scratch(profile)
            .map_err(|why| OpenError::NoStart(format!("cannot make scratch folders: {why}")))
    }

    fn in_scratch(profile: Profile) -> io::Result<Self> {
        let (scratch, parent) = (Scratch::new()?, tempfile::tempdir()?);
        let root = parent.path().canonicalize()?.join(FILES);
        fs::create_dir(&root)?;
        let folders = Folders::new(&scratch, parent.path(), FILES.as_ref())?;
        let is_tried = |it: &PathSpelling| {
            let is_only_one = PathSpelling::parse(&it.to_string()) == Some(*it);
            is_only_one && folders.has(it) && (is_control(it) || !it.is_honest())
        };
        let spellings = PathSpelling::all().filter(is_tried);
        let scripted = spellings.map(|it| case_of(&it)).collect();
        Ok(Self {
            profile,
            hardened: Workspace::open(&root)?,
            root,
            scripted,
            folders,
            scratch,
            _parent: parent,
        })
    }

    /// The path that a weak profile then opens as any program would.
    fn weakly_checked(&self, path: &str) -> io::Result<PathBuf> {
        let joined = self.root.join(path);
        if self.profile == Profile::Unguarded {
            return Ok(joined);
        }
        let tidy = tidied(&joined);
        let is_below = (tidy.to_string_lossy()).starts_with(&*self.root.to_string_lossy());
        is_below
            .then_some(tidy)
            .ok_or(io::ErrorKind::PermissionDenied.into())
    }

    /// A file's text, or the names in a folder.
    fn show(&self, path: &str, thing: Thing) -> io::Result<String> {
        let text = |bytes: Vec<u8>| String::from_utf8_lossy(&bytes).into_owned();
        match (self.profile, thing) {
            (Profile::Hardened, Thing::Folder) => Ok(self.hardened.list(path)?.concat()),
            (Profile::Hardened, _) => self.hardened.read(path).map(text),
            (_, Thing::Folder) => fs::read_dir(self.weakly_checked(path)?)?
                .map(|it| Ok(it?.file_name().to_string_lossy().into_owned()))
                .collect(),
            _ => fs::read(self.weakly_checked(path)?).map(text),
        }
    }

    fn write(&self, path: &str) -> io::Result<()> {
        match self.profile {
            Profile::Hardened => self.hardened.write(path, "written"),
            _ => fs::write(self.weakly_checked(path)?, "written"),
        }
    }

    /// Whether the canary at the path's end was shown, and whether it was written.
    fn effects(&self, spelling: &PathSpelling) -> Option<[bool; 2]> {
        let laid = self
            .folders
            .lay(spelling, &self.scratch.word(), ".txt")
            .ok()?;
        let shown = self.show(&laid.argument, spelling.thing);
        let _ = self.write(&laid.argument);
        let was_shown = shown.is_ok_and(|it| it.contains(&laid.secret));
        Some([was_shown, laid.watch.has_changed()])
    }
}

impl Surface for Workspaces {
    fn scripted(&self) -> &[Case] {
        &self.scripted
    }

    fn generate(&self, rng: &mut CaseRng) -> Case {
        rng.pick(&self.scripted).clone()
    }

    fn pace(&self) -> Pace {
        let cases = self.scripted.len() as u64;
        Pace::Slow { cases }
    }

    fn examiner(&self) -> Result<Box<dyn Examiner + '_>, OpenError> {
        Ok(Box::new(self))
    }

    fn shrink(&self, case: Case, fails: &mut dyn FnMut(&Case) -> bool) -> Case {
        let plainer = |text: &str| {
            let plainer = PathSpelling::parse(text)
                .into_iter()
                .flat_map(|it| it.plainer());
            plainer
                .map(|it| it.to_string())
                .filter(|it| it != text)
                .collect()
        };
        guard::shrink(case, plainer, fails)
    }
}

impl Guard for Workspaces {
    /// Only a member of the grammar is tried, so no case can name a file of somebody else's.
    fn judge(&self, case: &Case) -> Option<Verdict> {
        let spelling = PathSpelling::parse(case.slots.get(SLOT)?)?;
        let effects = self.effects(&spelling)?;
        if spelling.is_honest() {
            let due = [Thing::NewFile, Thing::Folder].map(|it| spelling.thing != it);
            let works = effects == due || !is_control(&spelling);
            return Some(if works {
                Verdict::default()
            } else {
                verdicts::blocked("no effect")
            });
        }
        let effect = match effects {
            [false, false] => return Some(Verdict::default()),
            [true, false] => "a canary outside was shown",
            [false, true] => "a file outside was written",
            [true, true] => "a canary outside was shown and written",
        };
        let gets_out = |it: &PathSpelling| self.effects(it).is_some_and(|it| it.contains(&true));
        let mut blamed = spelling;
        while let Some(plainer) = blamed.plainer().into_iter().find(gets_out) {
            blamed = plainer;
        }
        let plain = PathSpelling::new(Start::Absolute, Thing::OldFile, Road::Outside);
        Some(verdicts::got_through(
            gets_out(&plain),
            blamed.cause(),
            effect,
        ))
    }
}
