//! The class that Godot sees. `plugin.gd` switches it on and off, and all else lives in the session.

use godot::classes::{EditorInterface, EditorPlugin, IEditorPlugin};
use godot::prelude::*;

use crate::session::{Running, Session};

#[derive(GodotClass)]
#[class(tool, init, internal, base = EditorPlugin)]
pub struct GodexPlugin {
    session: Option<Running>,
    base: Base<EditorPlugin>,
}

#[godot_api]
impl GodexPlugin {
    // The session calls the editor, which may call back into this node, so the node is never borrowed meanwhile.
    #[func(gd_self)]
    fn switch_on(mut this: Gd<Self>) {
        if this.bind().session.is_some() {
            return;
        }
        match Session::start(this.clone().upcast()) {
            Ok(session) => this.bind_mut().session = Some(session),
            Err(error) => {
                godot_error!("Godex cannot start its threads ({error}). Restart the editor.")
            }
        }
    }

    #[func(gd_self)]
    fn switch_off(mut this: Gd<Self>) {
        let session = this.bind_mut().session.take();
        drop(session);
    }
}

#[godot_api]
impl IEditorPlugin for GodexPlugin {
    fn enter_tree(&mut self) {
        self.base_mut().add_to_group("godex_plugin");
        // Godot adds this node at the end of the frame that loaded the library, after `plugin.gd` called the group.
        if EditorInterface::singleton().is_plugin_enabled("godex-cli") {
            let (this, _unborrowed) = (self.to_gd(), self.base_mut());
            Self::switch_on(this);
        }
    }

    fn exit_tree(&mut self) {
        let session = self.session.take();
        let _unborrowed = self.base_mut();
        drop(session);
    }
}
