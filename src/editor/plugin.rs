//! The class that Godot sees. `plugin.gd` switches it on and off, and all else lives in the host.

use godot::classes::{EditorInterface, EditorPlugin, IEditorPlugin};
use godot::prelude::*;

use crate::host::{Host, RunningHost};

#[derive(GodotClass)]
#[class(tool, init, internal, base = EditorPlugin)]
pub struct GodexPlugin {
    host: Option<RunningHost>,
    base: Base<EditorPlugin>,
}

// The host calls the editor, which may call back into this node. So the node is never borrowed
// while the host starts or stops.
#[godot_api]
impl GodexPlugin {
    #[func(gd_self)]
    fn switch_on(mut this: Gd<Self>) {
        if this.bind().host.is_some() {
            return;
        }
        match Host::start(this.clone().upcast()) {
            Ok(host) => this.bind_mut().host = Some(host),
            Err(error) => {
                godot_error!("Godex cannot start its threads ({error}). Restart the editor.");
            }
        }
    }

    #[func(gd_self)]
    fn switch_off(mut this: Gd<Self>) {
        let host = this.bind_mut().host.take();
        drop(host);
    }
}

#[godot_api]
impl IEditorPlugin for GodexPlugin {
    fn enter_tree(&mut self) {
        self.base_mut().add_to_group("godex_plugin");
        // Godot adds this node at the end of the frame that loaded the library, which is after
        // `plugin.gd` has called the group.
        if EditorInterface::singleton().is_plugin_enabled("godex-cli") {
            let this = self.to_gd();
            let _unborrowed = self.base_mut();
            Self::switch_on(this);
        }
    }

    fn exit_tree(&mut self) {
        let host = self.host.take();
        let _unborrowed = self.base_mut();
        drop(host);
    }
}
