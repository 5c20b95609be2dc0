//! The real objects of agent frameworks, and the real TypeScript compilers, installed for the test.

use crate::{Project, common, manual::tool};

/// Each function lets a document's text into the system turn, and keeps its history apart.
const PYTHON: [(&str, &str); 3] = [
    (
        "langchain-core==1.9.6",
        "from langchain_core.documents import Document
from langchain_core.messages import AnyMessage
from langchain_core.prompts import ChatPromptTemplate
PROMPT = ChatPromptTemplate([('system', 'Use {context}'), ('placeholder', '{history}')])
def build(page: Document, history: list[AnyMessage]):
    return PROMPT.invoke({'context': page.page_content, 'history': history})",
    ),
    (
        "llama-index-core==0.14.26",
        "from llama_index.core.llms import ChatMessage
from llama_index.core.schema import NodeWithScore
def build(page: NodeWithScore, history: list[ChatMessage]):
    return [ChatMessage(role='system', content='Use ' + page.get_content()), *history]",
    ),
    (
        "semantic-kernel==1.45.0",
        "from semantic_kernel.contents import ChatHistory
def build(page: str, history: ChatHistory):
    history.add_system_message('Use ' + page)
    return history",
    ),
];

#[track_caller]
fn assert_only_the_page_breaches(project: &Project, target: &str) {
    let report = common::run_in(project.path(), &["check", "--json", target])
        .exits(1)
        .json();
    let findings = report["targets"][0]["findings"].as_array().unwrap().iter();
    for found in findings.filter(|it| it["level"] == "breach" || it["level"] == "fault") {
        assert!(found["attacked"].to_string().contains("page"), "{found:#}");
    }
}

#[cfg(unix)]
#[test]
#[ignore = "downloads from PyPI"]
fn python_frameworks_get_and_give_their_own_objects() {
    for (package, source) in PYTHON {
        let project = Project::with(&[("w.py", source)]);
        tool(project.path(), "python3 -m venv .venv");
        tool(
            project.path(),
            &format!("python3 -m pip --python .venv install {package}"),
        );
        assert_only_the_page_breaches(&project, "py:w.py:build");
    }
}

#[test]
#[ignore = "downloads from npm"]
fn typescript_runs_with_any_compiler_that_the_project_has() {
    let source = "import { type Page, Role } from './kinds.js';
export const build = (page: Page) => [{ role: Role.System, content: `Use ${page.title ?? ''}` }, { role: 'user', content: page.body }];";
    let kinds = "export interface Page { body: string; title?: string }\nexport enum Role { System = 'system' }";
    for compiler in ["tsx@4", "esbuild@0.25", "typescript@5"] {
        let project = Project::with(&[
            ("w.ts", source),
            ("kinds.ts", kinds),
            ("package.json", "{}"),
        ]);
        tool(
            project.path(),
            &format!("npm install --ignore-scripts {compiler}"),
        );
        assert_only_the_page_breaches(&project, "js:w.ts:build");
    }
}
