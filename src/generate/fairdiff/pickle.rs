//! Reads Python's pickle protocol 2, as `torch.save` writes it, into plain data.
//!
//! Nothing is looked up or called: a call is kept as a record of its callee and arguments. Values refer to each other
//! by index, so sharing and cycles cost nothing, and no depth of nesting can overflow the stack.

use std::collections::HashMap;

pub type Id = usize;

#[derive(Debug, PartialEq)]
pub enum Value<'a> {
    None,
    /// Booleans too.
    Integer(i64),
    Float(f64),
    Text(&'a str),
    /// A class or function: its module and name.
    Global(&'a str, &'a str),
    /// A tuple or a list.
    Sequence(Vec<Id>),
    /// A dictionary, or the result of a call, with the items and state that were set on it.
    Object {
        call: Option<(Id, Id)>,
        items: Vec<(Id, Id)>,
        state: Option<Id>,
    },
    /// Something stored outside the pickle, and the value that describes it.
    External(Id),
}

pub struct Pickle<'a> {
    values: Vec<Value<'a>>,
    pub root: Id,
}

#[derive(Default)]
struct Machine<'a> {
    rest: &'a [u8],
    values: Vec<Value<'a>>,
    stack: Vec<Id>,
    marks: Vec<usize>,
    memo: HashMap<u32, Id>,
}

impl<'a> Pickle<'a> {
    pub fn read(bytes: &'a [u8]) -> Option<Self> {
        let mut machine = Machine { rest: bytes, ..Machine::default() };
        loop {
            match machine.array()? {
                [b'.'] => return Some(Self { root: machine.stack.pop()?, values: machine.values }),
                [opcode] => machine.step(opcode)?,
            }
        }
    }

    pub fn value(&self, id: Id) -> &Value<'a> {
        &self.values[id]
    }

    /// A dictionary's item, or an object's attribute.
    pub fn field(&self, id: Id, name: &str) -> Option<Id> {
        let item = |id: Id| match self.value(id) {
            Value::Object { items, .. } => {
                items.iter().rfind(|item| self.text(item.0) == Some(name)).map(|item| item.1)
            }
            _ => None,
        };
        let Value::Object { state, .. } = self.value(id) else { return None };
        item(id).or_else(|| item((*state)?))
    }

    /// The callee's module and name, and the arguments.
    pub fn call(&self, id: Id) -> Option<([&'a str; 2], &[Id])> {
        let &Value::Object { call: Some((callee, arguments)), .. } = self.value(id) else { return None };
        let &Value::Global(module, name) = self.value(callee) else { return None };
        Some(([module, name], self.sequence(arguments)?))
    }

    pub fn sequence(&self, id: Id) -> Option<&[Id]> {
        if let Value::Sequence(items) = self.value(id) { Some(items) } else { None }
    }

    pub fn text(&self, id: Id) -> Option<&'a str> {
        if let Value::Text(text) = self.value(id) { Some(text) } else { None }
    }

    pub fn count(&self, id: Id) -> Option<usize> {
        if let Value::Integer(number) = *self.value(id) { number.try_into().ok() } else { None }
    }
}

impl<'a> Machine<'a> {
    fn step(&mut self, opcode: u8) -> Option<()> {
        let object = |call| Value::Object { call, items: Vec::new(), state: None };
        let value = match opcode {
            0x80 => return self.array().filter(|&[protocol]| protocol == 2).map(drop),
            b'(' => {
                self.marks.push(self.stack.len());
                return Some(());
            }
            b'q' | b'r' => {
                let key = self.unsigned(opcode == b'r')?;
                self.memo.insert(key, *self.stack.last()?);
                return Some(());
            }
            b'h' | b'j' => {
                let key = self.unsigned(opcode == b'j')?;
                self.stack.push(*self.memo.get(&key)?);
                return Some(());
            }
            b'a' | b'e' | b's' | b'u' | b'b' => return self.add_to_top(opcode),
            b'N' => Value::None,
            0x88 | 0x89 => Value::Integer((opcode == 0x88).into()),
            b'K' => Value::Integer(self.unsigned(false)?.into()),
            b'M' => Value::Integer(u16::from_le_bytes(self.array()?).into()),
            b'J' => Value::Integer(i32::from_le_bytes(self.array()?).into()),
            // Nothing that a model needs is this large.
            0x8a => self.unsigned(false).and_then(|length| self.take(length as usize)).map(|_| Value::None)?,
            b'G' => Value::Float(f64::from_be_bytes(self.array()?)),
            b'X' => {
                Value::Text(str::from_utf8(self.unsigned(true).and_then(|length| self.take(length as usize))?).ok()?)
            }
            b'c' => Value::Global(self.line()?, self.line()?),
            b')' | b']' => Value::Sequence(Vec::new()),
            0x85..=0x87 => Value::Sequence(self.pop(usize::from(opcode - 0x84))?),
            b't' => Value::Sequence(self.pop_to_mark()?),
            b'}' => object(None),
            b'R' | 0x81 => self.pop(2).map(|parts| object(Some((parts[0], parts[1]))))?,
            b'Q' => Value::External(self.stack.pop()?),
            _ => return None,
        };
        self.stack.push(self.values.len());
        self.values.push(value);
        Some(())
    }

    /// Append, append many, set item, set many items, and set state.
    fn add_to_top(&mut self, opcode: u8) -> Option<()> {
        let added = match opcode {
            b'a' | b'b' => self.pop(1)?,
            b's' => self.pop(2)?,
            _ => self.pop_to_mark()?,
        };
        match (opcode, &mut self.values[*self.stack.last()?]) {
            (b'a' | b'e', Value::Sequence(items)) => items.extend(added),
            (b's' | b'u', Value::Object { items, .. }) => {
                items.extend(added.as_chunks().0.iter().map(|&[k, v]| (k, v)))
            }
            (b'b', Value::Object { state, .. }) => *state = Some(added[0]),
            (b'a' | b'e', Value::Object { .. }) => {}
            _ => return None,
        }
        Some(())
    }

    fn pop(&mut self, count: usize) -> Option<Vec<Id>> {
        Some(self.stack.split_off(self.stack.len().checked_sub(count)?))
    }

    fn pop_to_mark(&mut self) -> Option<Vec<Id>> {
        let mark = self.marks.pop()?;
        self.pop(self.stack.len().checked_sub(mark)?)
    }

    fn take(&mut self, length: usize) -> Option<&'a [u8]> {
        self.rest.split_off(..length)
    }

    fn array<const LENGTH: usize>(&mut self) -> Option<[u8; LENGTH]> {
        self.take(LENGTH)?.try_into().ok()
    }

    /// Of four bytes or one.
    fn unsigned(&mut self, wide: bool) -> Option<u32> {
        if wide { self.array().map(u32::from_le_bytes) } else { self.array().map(|[byte]| byte.into()) }
    }

    fn line(&mut self) -> Option<&'a str> {
        let length = self.rest.iter().position(|&byte| byte == b'\n')?;
        str::from_utf8(&self.take(length + 1)?[..length]).ok()
    }
}
