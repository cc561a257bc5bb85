use liftlab::protocol::{Command, CpuAccess, CpuField, CpuView, Reply};
use yew::prelude::*;

use super::excuse;
use crate::components::widgets::{Glyph, Tool};
use crate::playground::use_playground;
use crate::questions::use_reply;
use crate::state::Scene;

#[derive(Properties, PartialEq)]
pub struct Props {
    pub scene: Scene,
}

/// The lifting of one guest instruction at a time, over a map of the CPU struct.
#[component]
pub fn CpuPane(Props { scene }: &Props) -> Html {
    let playground = use_playground();
    let reply = use_reply(Some(Command::Cpu), scene.clone());
    let cpu = match reply.as_deref() {
        Some(Reply::Cpu(cpu)) => cpu,
        Some(Reply::Problem(problem)) => return excuse(problem),
        _ => return Html::default(),
    };
    let by = |by| playground.command(Command::FollowGuest { by });
    html! {
        <div class="sheet" tabindex="0" data-scrolls="">
            <div class="toolbar">
                <Tool glyph={Glyph::Left} label="Previous guest instruction" onclick={by(-1)} />
                <Tool glyph={Glyph::Right} label="Next guest instruction" onclick={by(1)} />
                <span class="faint figure">{format!("{} of {}", cpu.index + 1, cpu.count)}</span>
                <span class="spacer" />
                <code class="faint clipped">{format!("{}: {}", cpu.address, cpu.bytes)}</code>
            </div>
            <code class="next-instruction" aria-live="polite">{&cpu.text}</code>
            <pre class="listing micro-ops" tabindex="0" aria-label="Micro-ops" role="group">{cpu.micro_ops.join("\n")}</pre>
            <h3 class="caption">{format!("The CPU struct of {}", cpu.guest)}</h3>
            <ul class="cpu-map">{for cpu.fields.iter().enumerate().map(|(index, field)| tile(cpu, index, field))}</ul>
            <p class="legend">
                <span class="swatch mapped">{"a global by now"}</span>
                <span class="swatch read">{"read"}</span>
                <span class="swatch written">{"written"}</span>
                <span class="swatch padding">{"padding"}</span>
            </p>
            if !cpu.accesses.is_empty() {
                <table class="run-table accesses" aria-label="Accesses">
                    <thead>
                        <tr>
                            for heading in ["Access", "Bytes", "Mask"] {
                                <th scope="col" class="caption">{heading}</th>
                            }
                        </tr>
                    </thead>
                    <tbody>{for cpu.accesses.iter().map(|access| access_row(access, &cpu.fields[access.field]))}</tbody>
                </table>
            }
        </div>
    }
}

/// A field, with a cell for each of its bytes.
fn tile(cpu: &CpuView, index: usize, field: &CpuField) -> Html {
    let byte = |offset: u64| {
        let covers = |access: &&CpuAccess| {
            access.field == index && (access.offset..access.offset + access.size).contains(&offset)
        };
        let is_written = cpu.accesses.iter().filter(covers).map(|access| access.is_write).max();
        html! { <i class={is_written.map(|is_written| if is_written { "written" } else { "read" })} /> }
    };
    let name = field.name.as_deref().unwrap_or("padding");
    let global = field.global.as_ref().map(|global| format!(", now {global}")).unwrap_or_default();
    let class = classes!(
        field.name.is_none().then_some("padding"),
        field.global.is_some().then_some("mapped"),
        cpu.accesses.iter().any(|access| access.field == index).then_some("accessed"),
    );
    html! {
        <li {class} title={format!("{name}: {} bytes at offset {:#x}{global}", field.size, field.offset)}>
            <span class="code clipped">{field.global.as_deref().or(field.name.as_deref())}</span>
            <span class="bytes">{for (field.offset..field.offset + field.size).map(byte)}</span>
        </li>
    }
}

fn access_row(access: &CpuAccess, field: &CpuField) -> Html {
    let verb = if access.is_write { "write" } else { "read" };
    let shift = (access.shift > 0).then(|| format!("\nshift {}", access.shift));
    html! {
        <tr>
            <td class="code">{format!("{verb} {}", field.name.as_deref().unwrap_or_default())}</td>
            <td class="code">{format!("{} at {:#x}", access.size, access.offset)}</td>
            <td class="code">{&access.mask}{shift}</td>
        </tr>
    }
}
