//! The stack machine that turns opcodes into objects.

use super::blob::{self, Blob};
use super::input::PickleInput;
use super::malformed;
use super::object::{Object, Pickle, PickleItem, PickledCall};
use super::opcode::{self, Op, Payload};
use crate::model::{Shared, Value};
use crate::source::SourceRef;
use crate::{Error, Result, human, limits};

/// Bytes from this length on stay in the source.
const STORED_FROM_BYTES: u64 = 256;
/// Turning an integer into decimal takes quadratic time. Python refuses to print one of this size too.
const MAX_INTEGER_BYTES: usize = 2048;
const STEPS_A_RESERVE: usize = 64;
const ENCODE: &str = "_codecs.encode";

/// Reads one pickle from `start`.
pub async fn run(source: &SourceRef, start: u64) -> Result<Pickle> {
    let mut input = PickleInput::new(source, start);
    let mut machine = Machine::new(source.clone());
    let mut steps = 0_usize;
    loop {
        if steps.is_multiple_of(STEPS_A_RESERVE) {
            machine.reserve()?;
        }
        steps += 1;
        let Some((op, length)) = opcode::decode(&input.ahead)? else {
            input.extend(input.ahead.len() as u64 + 1).await?;
            continue;
        };
        input.advance(length as u64);
        match op {
            Op::Stop => return Ok(Pickle { root: machine.pop()?, end: input.position, ..machine.pickle }),
            Op::Payload(kind, length) if length >= STORED_FROM_BYTES && machine.is_bytes(kind) => {
                let range = input.pass_over(length)?;
                machine.make(match kind {
                    Payload::Text => Object::Bytes(Blob::StoredAsText(range)),
                    Payload::OldText => Object::OldText(Blob::Stored(range)),
                    _ => Object::Bytes(Blob::Stored(range)),
                });
            }
            Op::Payload(kind, length) => {
                if length > input.ahead.len() as u64 {
                    input.extend(length).await?;
                }
                machine.push_payload(kind, &input.ahead[..length as usize])?;
                input.advance(length);
            }
            // Slots are numbered as they are filled, so a far one would only waste memory.
            Op::Remember(Some(slot)) if slot > input.position - input.passed_over + u64::from(u16::MAX) => {
                return Err(malformed(format!("memo slot {slot} is out of reach")));
            }
            other => machine.apply(other)?,
        }
    }
}

struct Machine {
    pickle: Pickle,
    stack: Vec<PickleItem>,
    /// Heights of the stack.
    marks: Vec<usize>,
    memo: Vec<Option<PickleItem>>,
}

impl Machine {
    fn new(source: SourceRef) -> Self {
        let pickle = Pickle {
            source,
            objects: Vec::new(),
            is_shared: Vec::new(),
            root: PickleItem::None,
            protocol: 0,
            end: 0,
            number: Shared::new_document(),
            store: None,
            shared_entries: Default::default(),
        };
        Self { pickle, stack: Vec::new(), marks: Vec::new(), memo: Vec::new() }
    }

    fn reserve(&mut self) -> Result<()> {
        limits::reserve(&mut self.pickle.objects, STEPS_A_RESERVE)?;
        limits::reserve(&mut self.stack, STEPS_A_RESERVE)?;
        limits::reserve(&mut self.marks, STEPS_A_RESERVE)?;
        limits::reserve(&mut self.memo, STEPS_A_RESERVE)
    }

    fn apply(&mut self, op: Op) -> Result<()> {
        match op {
            Op::Push(item) => self.stack.push(item),
            Op::Make(object) => self.make(object),
            Op::Mark => self.marks.push(self.stack.len()),
            Op::Pop if self.marks.last() != Some(&self.stack.len()) => _ = self.take(Some(1))?,
            Op::Pop | Op::PopToMark => _ = self.take(None)?,
            Op::Duplicate => self.push_again(self.top()?),
            Op::Remember(slot) => {
                let slot = slot.map_or(self.memo.len(), |slot| slot as usize);
                self.memo.resize(self.memo.len().max(slot + 1), None);
                self.memo[slot] = Some(self.top()?);
            }
            Op::Recall(slot) => {
                let item = usize::try_from(slot).ok().and_then(|slot| *self.memo.get(slot)?);
                self.push_again(item.ok_or_else(|| malformed(format!("memo slot {slot} is empty")))?);
            }
            Op::Collect(container, count) => {
                let items = self.take(count)?;
                self.make(container(items));
            }
            Op::Append(count) | Op::Assign(count) => {
                let items = self.take(count)?;
                match (self.top_object()?, matches!(op, Op::Assign(_))) {
                    (_, true) if items.len() % 2 == 1 => return Err(malformed("a key has no value")),
                    (Object::List(own) | Object::Set(own), false) | (Object::Dict(own), true) => own.extend(items),
                    (Object::Call(call), false) => call.appended.extend(items),
                    (Object::Call(call), true) => call.assigned.extend(items),
                    _ => return Err(malformed("items are added to something that cannot hold them")),
                }
            }
            Op::StackGlobal => {
                let name = self.pop()?;
                let module = self.pop()?;
                let names = self.pickle.text(module).zip(self.pickle.text(name));
                let short = names.filter(|(module, name)| module.len() + name.len() < 1024);
                let (module, name) = short.ok_or_else(|| malformed("a global has no valid name"))?;
                self.make(Object::Global(opcode::global_name(module, name)));
            }
            Op::Reduce | Op::New { .. } => {
                if let Op::New { has_keywords: true } = op {
                    let both = self.take(Some(2))?;
                    self.make(Object::Tuple(both));
                }
                let arguments = self.pop()?;
                let callee = self.pop()?;
                self.call(callee, arguments, matches!(op, Op::New { .. }))?;
            }
            Op::Instance(name) => {
                let mut items = self.take(None)?.into_iter();
                let class = name.map(|name| self.add(Object::Global(name))).or_else(|| items.next());
                let arguments = self.add(Object::Tuple(items.collect()));
                self.call(class.ok_or_else(|| malformed("an instance has no class"))?, arguments, false)?;
            }
            Op::Build => self.build()?,
            Op::Persistent(name) => {
                let identifier = name.map(|name| self.add(Object::Text(name))).map_or_else(|| self.pop(), Ok)?;
                self.make(Object::Persistent(identifier));
            }
            Op::Protocol(protocol) => self.pickle.protocol = protocol,
            Op::Nothing | Op::Stop | Op::Payload(..) => {}
        }
        Ok(())
    }

    fn call(&mut self, callee: PickleItem, arguments: PickleItem, is_new: bool) -> Result<()> {
        let pickle = &self.pickle;
        match (pickle.global(callee), pickle.items(arguments).unwrap_or_default()) {
            // The ways in which protocols 0 to 2 spell bytes.
            (Some(ENCODE | "builtins.bytearray"), [content, ..]) => match pickle.object(*content) {
                Some(Object::Text(text))
                    if pickle.shared_index(*content).is_none() || text.len() < STORED_FROM_BYTES as usize =>
                {
                    self.make(Object::Bytes(Blob::InMemory(blob::latin1(text)?)));
                }
                Some(Object::Bytes(_) | Object::OldText(_)) => self.stack.push(*content),
                _ => return Err(malformed("bytes are made from something other than text")),
            },
            (Some("builtins.bytes" | "builtins.bytearray"), []) => {
                self.make(Object::Bytes(Blob::InMemory(Box::default())))
            }
            _ => {
                let appended = Vec::new();
                let assigned = Vec::new();
                let call = PickledCall { callee, arguments, is_new, state: PickleItem::None, appended, assigned };
                self.make(Object::Call(Box::new(call)));
            }
        }
        Ok(())
    }

    fn build(&mut self) -> Result<()> {
        let state = self.pop()?;
        let class = self.pickle.call(self.top()?).map(|(class, ..)| class);
        if class.is_some_and(|class| class.ends_with("numpy_pickle.NumpyArrayWrapper")) {
            let cause = "this is a joblib file, which ndpeek does not read; save it with pickle or numpy.savez";
            return Err(Error::Unsupported(cause.to_owned()));
        }
        match self.top_object()? {
            Object::Call(call) => call.state = state,
            _ => return Err(malformed("a state is given to something that is not an object")),
        }
        Ok(())
    }

    /// Whether a payload that comes now is bytes, as text is when it is about to be encoded.
    fn is_bytes(&self, kind: Payload) -> bool {
        let below = self.stack.last().and_then(|item| self.pickle.global(*item));
        kind != Payload::Integer && (kind != Payload::Text || below == Some(ENCODE))
    }

    fn push_payload(&mut self, kind: Payload, bytes: &[u8]) -> Result<()> {
        match kind {
            Payload::Text => self.make(Object::Text(String::from_utf8_lossy(bytes).into_owned())),
            Payload::Bytes => self.make(Object::Bytes(Blob::InMemory(bytes.into()))),
            Payload::OldText => self.make(Object::OldText(Blob::InMemory(bytes.into()))),
            Payload::Integer if bytes.len() > MAX_INTEGER_BYTES => {
                let cause = format!("an integer of {} is too long to show", human::counted(bytes.len() as u64, "byte"));
                self.make(Object::BigInt(Box::new(Err(Error::Unsupported(cause)))));
            }
            Payload::Integer => {
                let number = num_bigint::BigInt::from_signed_bytes_le(bytes);
                match i64::try_from(&number) {
                    Ok(small) => self.stack.push(PickleItem::Int(small)),
                    Err(_) => self.make(Object::BigInt(Box::new(Ok(Value::integer(&number.to_string()))))),
                }
            }
        }
        Ok(())
    }

    fn add(&mut self, object: Object) -> PickleItem {
        self.pickle.objects.push(object);
        self.pickle.is_shared.push(false);
        PickleItem::Object(self.pickle.objects.len() - 1)
    }

    fn make(&mut self, object: Object) {
        let item = self.add(object);
        self.stack.push(item);
    }

    fn push_again(&mut self, item: PickleItem) {
        if let PickleItem::Object(index) = item {
            self.pickle.is_shared[index] = true;
        }
        self.stack.push(item);
    }

    fn top(&self) -> Result<PickleItem> {
        self.stack.last().copied().ok_or_else(underflow)
    }

    fn top_object(&mut self) -> Result<&mut Object> {
        match self.top()? {
            PickleItem::Object(index) => Ok(&mut self.pickle.objects[index]),
            _ => Err(malformed("a number is used as a container")),
        }
    }

    fn pop(&mut self) -> Result<PickleItem> {
        self.stack.pop().ok_or_else(underflow)
    }

    /// So many items, or all since the mark.
    fn take(&mut self, count: Option<usize>) -> Result<Vec<PickleItem>> {
        let height = count.map_or_else(|| self.marks.pop(), |count| self.stack.len().checked_sub(count));
        let height = height.filter(|height| *height <= self.stack.len()).ok_or_else(underflow)?;
        Ok(self.stack.drain(height..).collect())
    }
}

fn underflow() -> Error {
    malformed("an opcode finds too little on the stack")
}
