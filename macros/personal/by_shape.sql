{# [category, the least share of values that flags a column, pattern]. A shape that other data can have by
   chance needs most of the values. The patterns suit RE2 and POSIX alike. #}
{% macro personal_shapes() %}
  {% set edge, end, octet = '(^|[^0-9A-Za-z.-])', '($|[^0-9A-Za-z-])', '(25[0-5]|2[0-4][0-9]|1?[0-9]{1,2})' %}
  {% set issuer = '(4[0-9]{3}|5[1-5][0-9]{2}|2[2-7][0-9]{2}|3[4-7][0-9]{2}|6011|6[25][0-9]{2})' %}
  {{ return([
    ['email', 0, '[A-Za-z0-9._+-](@|%40)([A-Za-z]|[0-9][A-Za-z0-9-]{2})[A-Za-z0-9.-]*[.][A-Za-z]{2}'],
    ['government_id', 0.02, edge ~ '([0-9]{3}-[0-9]{2}-[0-9]{4}|[A-Z]{2} ?[0-9]{2} ?[0-9]{2} ?[0-9]{2} ?[A-D])' ~ end],
    ['financial', 0.8, '^' ~ issuer ~ '[0-9]{11,12}$'],
    ['financial', 0.02, edge ~ '(' ~ issuer ~ '([ -][0-9]{4}[ -][0-9]{4}[ -][0-9]{4}|[ -][0-9]{6}[ -][0-9]{5})'
      ~ '|[A-Z]{2}[0-9]{2} ?[A-Z0-9]{4}( ?[0-9]{4}){2,5}( ?[0-9]{1,3})?)' ~ end
      ~ '|[ ":]' ~ issuer ~ '[0-9]{11,12}' ~ end],
    ['phone', 0.02, edge ~ '([+][0-9]{1,3}[ .-]?[(]?[0-9]{1,4}[)]?([ .-]?[0-9]){6,10}'
      ~ '|(1[ .-])?([(][0-9]{3}[)] ?|[0-9]{3}[ .-])[0-9]{3}[ .-][0-9]{4}|0[0-9]{2,4} [0-9]{3,4} ?[0-9]{3,4})' ~ end],
    ['network', 0.9, '(^|[" ])(' ~ octet ~ '[.]){3}' ~ octet ~ '($|[" ,])|^[0-9a-f]{4}:[0-9a-f]{1,4}:[0-9a-f:]+$'],
    ['address', 0.02, '[0-9]+ [A-Za-z. ]+ (Street|St|Avenue|Ave|Road|Rd|Lane|Ln|Drive|Dr|Boulevard|Blvd|Way|Court'
      ~ '|Ct)([^A-Za-z]|$)'],
    ['location', 0.5, '^[(]?-?[0-9]{1,2}[.][0-9]{3,}, ?-?[0-9]{1,3}[.][0-9]{3,}[)]?$|[{,] ?.(lat|latitude).: ?-?[0-9]'],
    ['credential', 0.02, '^[$](2[aby]|argon2[a-z]*)[$]|eyJ[A-Za-z0-9_-]+[.][A-Za-z0-9_-]+[.]|^Bearer '],
    ['address', 0.02, '[{,] ?.(street|address_?[Ll]ine_?1|line_?1|post(al)?_?[Cc]ode).: ?[^n ]'],
    ['name', 0.02, '[{,] ?.((first|last|full|given|family|sur)_?[Nn]ame).: ?[^n ]'],
    ['birth_date', 0.02, '[{,] ?.(dob|date_of_birth|birth_?[Dd]ate).: ?[^n ]'],
    ['government_id', 0.02, '[{,] ?.(ssn|(passport|national_id)(_?[Nn]umber|_no)?).: ?[^n ]'],
    ['role', 0.8, '^([A-Z][a-z]*[.,]? ){1,3}[A-Z][A-Za-z-]+$'],
  ]) }}
{% endmacro %}


{# Appends what counts, in the warehouse, the values of each personal shape. A first, cheap pattern spares
   most values the others. #}
{% macro add_shape_counts(dialect, column, alias, inputs, fields) %}
  {% set text, cases = dex.as_text(dialect, column), [] %}
  {% for _, _, pattern in dex.personal_shapes() %}
    {% do cases.append('when ' ~ dialect.matches % (text, pattern) ~ ' then ' ~ loop.index0) %}
    {% set count = 'count(case when ' ~ alias ~ '_shape = ' ~ loop.index0 ~ ' then 1 end)' %}
    {% do fields.append([column.setdefault('shapes', {}), loop.index0, 'count', count]) %}
  {% endfor %}
  {% set may_be = dialect.matches % (text, '[@%{$(]|[A-Z].* |[0-9]{3}|[0-9][. :]|eyJ') %}
  {% do inputs.append('case when not ' ~ may_be ~ ' then null ' ~ cases | join(' ') ~ ' end as ' ~ alias ~ '_shape') %}
{% endmacro %}


{# {category, confidence} when a measured column's values have a personal shape; else none. #}
{% macro personal_by_shape(relation, column, counts) %}
  {% set found, shapes = [], dex.personal_shapes() if counts.values() | select | first else [] %}
  {% for category, least, _ in shapes %}
    {% set share = counts[loop.index0] / (relation.rows - column.nulls) %}
    {% if share and share >= least and dex.name_allows(relation, column, category) %}
      {% do found.append([share, 'name' if category == 'role' else category]) %}
    {% endif %}
  {% endfor %}
  {% if found %}
    {{ return({'category': (found | max)[1], 'confidence': dex.to_places(0.6 + 0.35 * (found | max)[0], 2)}) }}
  {% endif %}
  {# Card numbers have 15 or 16 digits, and start with 3 to 6. #}
  {% set has_range = column.min is integer and column.max is integer %}
  {% set is_card_length = has_range and 3 * 10 ** 14 <= column.min and column.max < 7 * 10 ** 15 %}
  {% set like_cards = is_card_length and (column.max | string)[0] in '3456' %}
  {{ return({'category': 'financial', 'confidence': 0.6} if like_cards else none) }}
{% endmacro %}


{# Four numbers are also a version, and two capitalised words are a person only under a name such as `instructor`. #}
{% macro name_allows(relation, column, category) %}
  {% set words = dex.name_words(column.name) %}
  {{ return(
    not modules.re.search('version|firmware|build|release', words) if category == 'network'
    else modules.re.search('(^|_)(' ~ dex.personal_words().people ~ '|by|assigned_to)$', words) if category == 'role'
    else not dex.is_of_a_place(relation, words) if category in ['address', 'location']
    else true
  ) }}
{% endmacro %}
