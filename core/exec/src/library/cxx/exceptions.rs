//! The life of a C++ exception, from its allocation to its last handler. The engine does the unwinding.

use liftlab_ir::Map;

use crate::library::heap::{self, ALIGN};
use crate::library::{Context, Plain, Reply, Task, call, pointer, size, void};
use crate::{Pointer, Result, Stop};

#[derive(Clone)]
struct Thrown {
    ty: String,
    destructor: Pointer,
    /// What the handler that matched last is given.
    adjusted: Pointer,
    /// One for being in flight, one for each active handler, and one for each `exception_ptr`.
    holders: u64,
}

#[derive(Clone, Default)]
pub(crate) struct Exceptions {
    /// By the address of the object. An exception that the host throws is null, and is not here.
    thrown: Map<u64, Thrown>,
    /// The exception of each active handler, innermost last.
    caught: Vec<Pointer>,
    in_flight: u64,
}

pub(super) fn find(name: &str) -> Option<Plain> {
    Some(match name {
        "__cxa_allocate_exception" => |c| pointer(c.memory.allocate_heap(c.size(0)?, ALIGN)?),
        "__cxa_free_exception" => heap::free,
        "__cxa_throw" => |c| c.throw(c.pointer(0)?, c.type_name(c.pointer(1)?)?, c.pointer(2)?),
        "__cxa_get_exception_ptr" => |c| pointer(c.library.exceptions.adjusted(c.pointer(0)?)),
        "__cxa_begin_catch" => |c| {
            let (object, exceptions) = (c.pointer(0)?, &mut c.library.exceptions);
            exceptions.caught.push(object);
            exceptions.in_flight = exceptions.in_flight.saturating_sub(1);
            pointer(exceptions.adjusted(object))
        },
        "__cxa_end_catch" => |c| c.library.exceptions.caught.pop().map_or_else(void, |object| release(c, object)),
        "__cxa_rethrow" => |c| {
            let object = c.library.exceptions.caught.last().copied();
            rethrow(c, object.ok_or_else(|| Stop::trap("`throw` without an exception to rethrow"))?)
        },
        "_Unwind_Resume" => |c| Ok(Reply::Throw(c.pointer(0)?)),
        "_ZSt9terminatev" | "__cxa_call_unexpected" | "__cxa_call_terminate" => {
            |_| Err(Stop::trap("the program called `std::terminate`"))
        }
        "_ZSt19uncaught_exceptionsv" => |c| size(c.library.exceptions.in_flight),
        "_ZSt18uncaught_exceptionv" => |c| size(c.library.exceptions.in_flight.min(1)),
        // An `exception_ptr` holds the object's address, and is passed and returned in memory.
        "_ZSt17current_exceptionv" => |c| {
            let object = c.library.exceptions.caught.last().copied().unwrap_or_default();
            c.library.exceptions.hold(object);
            c.memory.store_pointer(c.pointer(0)?, object).and_then(|()| void())
        },
        "_ZSt17rethrow_exceptionNSt15__exception_ptr13exception_ptrE" => {
            |c| held(c).and_then(|object| rethrow(c, object))
        }
        "_ZNSt15__exception_ptr13exception_ptr9_M_addrefEv" => {
            |c| held(c).map(|object| c.library.exceptions.hold(object)).and_then(|()| void())
        }
        "_ZNSt15__exception_ptr13exception_ptr10_M_releaseEv" => |c| held(c).and_then(|object| release(c, object)),
        _ => return None,
    })
}

impl Exceptions {
    fn adjusted(&self, object: Pointer) -> Pointer {
        self.thrown.get(&object.address).map_or(object, |thrown| thrown.adjusted)
    }

    fn hold(&mut self, object: Pointer) {
        self.thrown.entry(object.address).and_modify(|thrown| thrown.holders += 1);
    }
}

fn held(c: &mut Context) -> Result<Pointer> {
    c.memory.load_pointer(c.pointer(0)?)
}

fn rethrow(c: &mut Context, object: Pointer) -> Result<Reply> {
    c.library.exceptions.hold(object);
    c.library.exceptions.in_flight += 1;
    Ok(Reply::Throw(object))
}

/// The last holder destroys the exception.
fn release(c: &mut Context, object: Pointer) -> Result<Reply> {
    let Some(thrown) = c.library.exceptions.thrown.get_mut(&object.address) else { return void() };
    thrown.holders -= 1;
    if thrown.holders > 0 {
        return void();
    }
    let destructor = thrown.destructor;
    c.library.exceptions.thrown.remove(&object.address);
    if destructor.is_null() {
        c.memory.free(object).and_then(|()| void())
    } else {
        call(destructor, &[object], Task::Free(object))
    }
}

/// The qualifiers of what a pointer type points to, and that type.
fn pointee(ty: &str) -> Option<(&str, &str)> {
    let rest = ty.strip_prefix('P')?;
    Some(rest.split_at(rest.len() - rest.trim_start_matches(['V', 'K']).len()))
}

impl Context<'_> {
    pub(super) fn throw(&mut self, object: Pointer, ty: &str, destructor: Pointer) -> Result<Reply> {
        let thrown = Thrown { ty: ty.to_owned(), destructor, adjusted: object, holders: 0 };
        self.library.exceptions.thrown.insert(object.address, thrown);
        rethrow(self, object)
    }

    /// Whether a handler for a type, or for any if that is null, catches an exception.
    pub fn catches(&mut self, type_info: Pointer, object: Pointer) -> Result<bool> {
        let thrown = self.library.exceptions.thrown.get(&object.address).map(|thrown| thrown.ty.clone());
        let (Some(thrown), false) = (thrown, type_info.is_null()) else { return Ok(type_info.is_null()) };
        let wanted = self.type_name(type_info)?;
        // A handler for a pointer is given the pointer itself.
        let adjusted = match (pointee(&thrown), pointee(wanted)) {
            (Some((has, from)), Some((may_have, to))) if has.chars().all(|qualifier| may_have.contains(qualifier)) => {
                let target = self.memory.load_pointer(object)?;
                if to == "v" { Some(target) } else { self.upcast(from, target, to)? }
            }
            (None, Some(_)) if thrown == "Dn" => Some(Pointer::NULL),
            (None, None) => self.upcast(&thrown, object, wanted)?,
            _ => None,
        };
        if let (Some(adjusted), Some(thrown)) = (adjusted, self.library.exceptions.thrown.get_mut(&object.address)) {
            thrown.adjusted = adjusted;
        }
        Ok(adjusted.is_some())
    }

    pub fn describe_exception(&mut self, object: Pointer) -> String {
        let Some(ty) = self.library.exceptions.thrown.get(&object.address).map(|thrown| thrown.ty.clone()) else {
            return "an exception".into();
        };
        let message = self.standard_message(&ty, object).map(|text| format!(": {}", String::from_utf8_lossy(&text)));
        format!("an exception of the type @_ZTI{ty}{}", message.unwrap_or_default())
    }
}
