import { describe, expect, test } from 'vitest';
import { refOf, useBrowser } from '../support/site.js';

const rig = useBrowser();
const { open, ok, refused, click } = rig;
const out = '<p id=out></p>';
const reports = 'aria-label=F oninput="out.textContent=`is ${JSON.stringify(this.value)}`"';

describe('typing', () => {
  test.each(['你好世界', 'こんにちは', 'مرحبا بالعالم', '👩‍🔬🎉', 'Zoë à côté', 'a+b "c"', ''])(
    '%j replaces what the field held',
    async (text) => {
      for (const slowly of [false, true]) {
        await open(`<input value=old ${reports}>${out}`);
        expect(await ok('type', { target: 'textbox "F"', text, slowly })).toContain(
          `is ${JSON.stringify(text)}`,
        );
      }
    },
  );

  test.each([
    ['date', '2027-03-09'],
    ['time', '00:05'],
    ['time', '12:00'],
    ['time', '23:59'],
    ['datetime-local', '2027-12-01T13:30'],
    ['month', '2027-11'],
    ['week', '2027-W07'],
    ['number', '-12.5'],
    ['range', '7'],
    ['range', '100'],
    ['color', '#0a66cc'],
    ['email', 'ann@example.com'],
  ])('a %s input takes %s', async (type, text) => {
    const page = await open(`<input type=${type} ${reports}>${out}`);
    expect(await ok('type', { target: /\[(e\d+)\]/.exec(page)[1], text })).toContain(
      `is "${text}"`,
    );
  });

  test('a value that the page changes is reported, and is not submitted', async () => {
    await open(`<form onsubmit="out.textContent='sent';return false"><input aria-label=Short maxlength=3></form>
      <input aria-label=Whole oninput="this.value=this.value.replace(/\\D/g,'')"><input type=range step=10 aria-label=Tens><input type=date aria-label=Day>
      <input aria-label=Phone oninput="this.value=this.value.replace(/\\D/g,'').replace(/(...)(.)/,'($1) $2')"><input aria-label=Fixed readonly>${out}`);
    const text = await refused('value_mismatch', 'type', {
      target: 'textbox "Short"',
      text: 'abcdef',
      submit: true,
    });
    expect(text).toMatch(/now: textbox "Short" \[e\d+\]: abc/);
    expect(text).not.toContain('sent');
    await refused('value_mismatch', 'type', { target: 'textbox "Whole"', text: '1.5' });
    await refused('value_mismatch', 'type', { target: 'slider "Tens"', text: '33' });
    await refused('invalid_input', 'type', { target: 'textbox "Day"', text: '03/09/2027' });
    await refused('not_actionable', 'type', { target: 'textbox "Fixed"', text: 'x' });
    expect(await ok('type', { target: 'textbox "Phone"', text: '5551234' })).toContain(
      'reformatted: (555) 1234',
    );
    expect(await ok('type', { target: 'textbox "Short"', text: 'ab', submit: true })).toContain(
      'sent',
    );
  });

  test('text never lands in a field that stole the focus', async () => {
    await open(
      '<input aria-label=Decoy onfocus="t.focus()"><input id=t aria-label=Thief value=kept>',
    );
    await refused('not_actionable', 'type', { target: 'textbox "Decoy"', text: 'private' });
    expect(await ok('snapshot')).toContain(': kept');
  });

  test("an editor's own state changes", async () => {
    await open(`<div id=e contenteditable aria-label=Body><p>Old <b>text</b></p></div>${out}<script>
      e.addEventListener('input', () => out.textContent = 'state ' + JSON.stringify(e.innerText.replace(/\\n+/g, '/')))</script><textarea aria-label=Notes></textarea>`);
    expect(await ok('type', { target: 'textbox "Body"', text: 'One\nTwo' })).toContain(
      'state "One/Two"',
    );
    expect(await ok('type', { target: 'textbox "Notes"', text: 'a\nb' })).toMatch(/: a\n. {3}b/);
  });

  test('an editor that keeps its own selection has all its text replaced', async () => {
    await open(`<div style="position:relative"><textarea id=t aria-label=Code style="position:absolute;width:1px;height:1px;opacity:0"></textarea><pre id=view>old text</pre></div><script>
      let all = false;
      t.onkeydown = (e) => { if (e.ctrlKey && e.key == 'a') all = true };
      t.oninput = () => { view.textContent = (all ? '' : view.textContent) + t.value; t.value = ''; all = false }</script>`);
    await ok('type', { target: 'textbox "Code"', text: 'new' });
    expect(await ok('snapshot')).toMatch(/\ntextbox "Code" \[e\d+\] editor\nnew\n/);
  });

  test('keys report where the focus went', async () => {
    await open(
      `<input aria-label=A autofocus onkeydown="out.textContent=[event.key,event.code,event.ctrlKey]"><button>B</button>${out}`,
    );
    await click('textbox "A"');
    expect(await ok('press_key', { key: 'Control+k' })).toContain('k,KeyK,true');
    expect(await ok('press_key', { key: 'Tab' })).toMatch(/focused: button "B" \[e\d+\]/);
    await refused('invalid_input', 'press_key', { key: 'hello' });
  });
});

describe('a native select', () => {
  const select = (
    attributes = '',
  ) => `<select aria-label=F ${attributes} onchange="out.append('[' + [...this.selectedOptions].map(o => o.value) + ']')">
    <option value="">None<option value=a selected>Apple<option disabled>Sold out<optgroup label=Old><option value=p1>Pear</optgroup>
    <optgroup label=New><option value=p2>Pear</optgroup><option hidden>Gone<option value=z>Fig</select>${out}`;
  const target = 'combobox "F"';

  test('is set by label or value, with one change each', async () => {
    await open(select());
    await ok('select_option', { target, values: ['Fig'] });
    await ok('select_option', { target, values: [''] });
    expect(await ok('select_option', { target, values: ['p2'] })).toContain('[z][][p2]\n');
  });

  test('refuses a disabled option, twins and strangers', async () => {
    await open(select());
    await refused('not_actionable', 'select_option', { target, values: ['Sold out'] });
    expect(await refused('not_found', 'select_option', { target, values: ['Kiwi'] })).toContain(
      'option "Apple"',
    );
    const twins = await refused('ambiguous', 'select_option', { target, values: ['Pear'] });
    expect(
      await ok('select_option', { target, values: [/\[(e\d+)\] in New/.exec(twins)[1]] }),
    ).toContain('[p2]');
  });

  test('a click lists the options, and a click on one picks it', async () => {
    await open(select());
    expect(await click(refOf(await click(target), 'option "Fig"'))).toContain('[z]');
    expect(await click('option "Apple"')).toContain('[z][a]');
  });

  test('takes several values when it is multiple', async () => {
    await open(select('multiple size=3'));
    expect(await ok('select_option', { target: 'listbox "F"', values: ['Fig', 'p1'] })).toContain(
      '[p1,z]\n',
    );
  });
});

describe('widgets', () => {
  test('an ARIA combobox is opened and picked from', async () => {
    await open(`<div id=c role=combobox tabindex=0 aria-label=City aria-expanded=false aria-controls=l onclick="setTimeout(() => { l.hidden=false; c.ariaExpanded=true }, 80)">Choose</div>
      <ul id=l role=listbox hidden onclick="c.textContent=event.target.textContent;l.hidden=true;c.ariaExpanded=false"><li role=option>Oslo<li role=option>Rome</ul>`);
    expect(await ok('select_option', { target: 'combobox "City"', values: ['Rome'] })).toMatch(
      /combobox "City" \[e\d+\] collapsed: Rome/,
    );
  });

  test('an autocomplete that waits for a key and a debounce shows its options', async () => {
    await open(
      `<input id=i role=combobox aria-label=City onkeyup="clearTimeout(window.t);t=setTimeout(() => l.innerHTML='<li role=option>'+i.value+'lo', 250)"><ul id=l role=listbox onclick="i.value=event.target.textContent;l.innerHTML=''"></ul>`,
    );
    const text = await ok('type', { target: 'combobox "City"', text: 'Os' });
    expect(await click(refOf(text, 'option "Oslo"'))).toContain(': Oslo');
  });

  test('a form and a selection both take the suggestion that typing brings', async () => {
    const html = `<input id=i role=combobox aria-label=City oninput="l.innerHTML='<li role=option>'+i.value"><ul id=l role=listbox onclick="out.textContent='took '+l.textContent;l.innerHTML=''"></ul>${out}`;
    await open(html);
    expect(
      await ok('fill_form', { fields: [{ target: 'combobox "City"', value: 'Oslo' }] }),
    ).toContain('took Oslo');
    await open(html);
    expect(await ok('select_option', { target: 'combobox "City"', values: ['Rome'] })).toContain(
      'took Rome',
    );
  });

  test('a date picker is opened, picked from and checked', async () => {
    await open(
      `<input id=d aria-label=Day readonly onclick="g.hidden=false"><table id=g role=grid hidden onclick="d.value='March '+event.target.textContent;g.hidden=true"><tr><td tabindex=-1>8<td tabindex=-1>9</table>`,
    );
    expect(await click(refOf(await click('textbox "Day"'), 'gridcell "9"'))).toContain(': March 9');
  });
});

describe('a whole form', () => {
  test("takes Playwright's fields, waits for dependent options, and submits", async () => {
    const cities = rig.site.page((_, response) =>
      setTimeout(() => response.end('<option>Oslo<option>Bergen'), 150),
    );
    const done = rig.site.page(({ body }, response) => response.end(`<p>${body}`));
    const text =
      await open(`<form method=post action="${done}"><input name=n aria-label=Name><input type=checkbox name=c checked aria-label=News><input type=radio name=r value=x aria-label=Fast>
      <select name=l aria-label=Land onchange="fetch('${cities}').then(r => r.text()).then(t => city.innerHTML = t)"><option>-<option>Norway</select><select id=city name=t aria-label=City></select><button>Send</button></form>`);
    const fields = [
      { ref: refOf(text, 'textbox "Name"'), name: 'Name', type: 'textbox', value: 'Ann' },
      { target: 'checkbox "News"', value: false },
      { target: 'radio "Fast"', value: 'true' },
      { target: 'combobox "Land"', value: 'Norway' },
      { target: 'combobox "City"', value: 'Bergen' },
    ];
    expect(await ok('fill_form', { fields, submit: 'button "Send"' })).toContain(
      'n=Ann&r=x&l=Norway&t=Bergen',
    );
  });

  test('a stale ref stops it before anything is typed', async () => {
    await open('<input aria-label=Name>');
    const fields = [
      { target: 'textbox "Name"', value: 'Ann' },
      { target: 'e999999', value: 'x' },
    ];
    await refused('stale_ref', 'fill_form', { fields });
    expect(await ok('snapshot')).not.toContain('Ann');
  });
});
