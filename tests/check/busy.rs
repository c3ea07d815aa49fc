//! An editor that is busy for longer than a timeout delays the check, and never skips it.

use std::thread;
use std::time::{Duration, Instant};

use expect_test::{Expect, expect};
use godex::check::Candidate;
use godex_testkit::editor::eventually;

use crate::diffs::{parse, show};
use crate::projects::{PATH, bare_project};
use crate::rig::Rig;

/// Says that it has begun, then keeps the main thread for `args` milliseconds.
const STALL: &str = "FileAccess.open('res://stalled', FileAccess.WRITE).close()
OS.delay_msec(int(args))";

/// Checks `diff` while the editor stalls for two seconds longer than `timeout`.
#[track_caller]
fn check_in_stall(rig: Rig, timeout: Duration, diff: &str, expected: Expect) {
    let edit = parse(diff);
    let candidate = Candidate {
        path: PATH,
        before: &edit.before,
        after: &edit.after,
        written: &edit.written,
        symbols: &rig.symbols(PATH, &edit.before),
    };
    let port = rig.editor.lsp_port();
    let sign = rig.editor.file("stalled");
    let verdict = thread::scope(|scope| {
        let check = scope.spawn(|| {
            assert!(eventually(Duration::from_secs(60), || sign.exists()));
            let start = Instant::now();
            let verdict = rig.runtime.block_on(rig.checker.check(port, &candidate));
            assert!(start.elapsed() > timeout, "the check did not wait");
            verdict
        });
        let stall = timeout + Duration::from_secs(2);
        rig.editor.run_with(STALL, stall.as_secs() * 1000);
        check.join().unwrap()
    });
    expected.assert_eq(&show(&verdict));
    rig.editor.finish();
}

#[test]
fn the_first_connection_waits() {
    let greeting_timeout = Duration::from_secs(2);
    check_in_stall(
        Rig::new(bare_project().start()),
        greeting_timeout,
        "func a():\n+\tprint(missing)",
        expect![[r#"
            error: Line 2, `print(missing)`: Identifier "missing" not declared in the current scope.
        "#]],
    );
}

#[test]
fn a_kept_connection_waits() {
    let rig = Rig::new(bare_project().start());
    rig.passes("+var connected");
    let compile_timeout = Duration::from_secs(10);
    check_in_stall(
        rig,
        compile_timeout,
        "func a():\n+\tprint(missing)",
        expect![[r#"
            error: Line 2, `print(missing)`: Identifier "missing" not declared in the current scope.
        "#]],
    );
}

#[test]
fn a_question_about_a_class_waits() {
    // On its own thread the server compiles during the stall, and only ClassDB has to wait.
    let project = bare_project().setting("network/language_server/use_thread", true);
    let answer_timeout = Duration::from_secs(1);
    check_in_stall(
        Rig::new(project.start()),
        answer_timeout,
        "func a(node: Node):\n+\tnode.queue_fre()",
        expect![[r#"
            doubt: Line 2, `node.queue_fre()`: Node has no member "queue_fre". Nearest: `Node.queue_free`.
        "#]],
    );
}
