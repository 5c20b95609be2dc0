//! Asks a slow target many things in one batch, before each of them is needed.

use super::probe;
use crate::targets::{Renderer, Returned};

/// Answers from that batch where it can, and else asks the target.
pub struct Ahead<'a> {
    renderer: &'a mut dyn Renderer,
    known: Vec<(Vec<String>, Returned)>,
}

/// Stands in for a target that changes nothing, and notes its calls.
#[derive(Default)]
pub struct Rehearsal(Vec<Vec<String>>);

impl Renderer for &mut Rehearsal {
    fn render(&mut self, texts: &[&str]) -> Returned {
        if !self.0.iter().any(|it| it == texts) {
            self.0.push(texts.iter().map(|&it| it.to_owned()).collect());
        }
        Returned::text(texts.concat())
    }
}

impl<'a> Ahead<'a> {
    pub fn new(renderer: &'a mut dyn Renderer, Rehearsal(calls): Rehearsal) -> Self {
        let borrowed = calls
            .iter()
            .map(|it| Vec::from_iter(it.iter().map(String::as_str)));
        let outputs = probe::outputs(renderer, &Vec::from_iter(borrowed));
        let known = calls.into_iter().zip(outputs);
        let known = known.filter_map(|(call, output)| Some((call, Returned::Output(output?))));
        Self {
            known: known.collect(),
            renderer,
        }
    }

    fn recall(&self, texts: &[&str]) -> Option<Returned> {
        let known = self.known.iter().find(|it| it.0 == texts);
        known.map(|it| it.1.clone())
    }
}

impl Renderer for Ahead<'_> {
    fn render(&mut self, texts: &[&str]) -> Returned {
        (self.recall(texts)).unwrap_or_else(|| self.renderer.render(texts))
    }

    fn render_all(&mut self, calls: &[Vec<&str>]) -> Vec<Returned> {
        let is_new = |call: &&Vec<&str>| self.recall(call).is_none();
        match calls.iter().take_while(is_new).count() {
            0 => calls.iter().map_while(|it| self.recall(it)).collect(),
            new => self.renderer.render_all(&calls[..new]),
        }
    }
}
