{# {category, confidence} when a column's name and type say that it holds personal data; else none. #}
{% macro personal_by_name(relation, column) %}
  {% set re, words = modules.re, dex.name_words(column.name) %}
  {% set person = '(customer|cust|emp|user|client|employee|person|people|member|patient|contact|staff|owner|author|buyer|guest|student|driver|recipient|sender|manager|subscriber|applicant|holder|passenger|lead|rep|agent)' %}
  {% set about_it = '^(is|has|num|count|total|n)_|_(count|type|status|flag|verified|valid|domain|provider|source|length|rate|score|enabled|sent|opened|opt_in|opt_out|consent|subject|template|campaign|brand|model|at)$' %}
  {% set qualifiers = '(_?\\d+|_(home|work|office|mobile|primary|secondary|personal|business|main|alt|billing|shipping|last_?4|amount|usd|eur|gbp|deg|degrees|raw|clean|normalized|lower|text|txt|value))*' %}
  {% if column.family == 'boolean' or re.search(about_it, words) %}
    {{ return(none) }}
  {% endif %}
  {% set held_as = 'time' if column.family in ['date', 'timestamp', 'instant'] else 'number' if column.family in ['integer', 'decimal', 'float'] else 'text' %}
  {% for category, confidence, kinds, pattern in [
    ['email', 0.9, 'text', 'e_?mails?(_addr(ess)?)?'],
    ['phone', 0.9, 'text number', '(tele|cell|mobile_?)?phone(_?(number|num|no))?|mobile(_number|_no)?|msisdn|fax(_number)?|tel'],
    ['name', 0.9, 'text', '(first|last|middle|full|given|family|maiden|nick|sur|fore|user|legal|f|l)_?name|' ~ person ~ '_?name'],
    ['birth_date', 0.9, 'text number time', 'dob|date_(of_)?birth|birth_?(date|day|year)|born(_on)?'],
    ['government_id', 0.95, 'text number', '(ssn|sin|nino|social_security|passport|national_(id|insurance)|tax_(id|payer_id)|drivers?_licen[cs]e)(_(number|num|no))?'],
    ['financial', 0.9, 'text number', '(credit_|debit_)?card_?(number|num|no)|cc_(number|num)|pan|cvv|iban|bank_account|account_(number|num|no)|routing_number|salary'],
    ['credential', 0.95, 'text', 'password(_hash)?|passwd|(access|refresh|auth|api|session)_(token|key)|secret'],
    ['network', 0.7, 'text', 'ip(_addr(ess)?|v4|v6)?|mac_address'],
    ['address', 0.8, 'text', 'street(_name)?|addr(ess)?(_line)?'],
    ['address', 0.6, 'text number', 'zip(_?code)?|post(al)?_?code'],
    ['location', 0.6, 'text number', 'lat|latitude|lng|lon|longitude'],
    ['sensitive', 0.7, 'text', 'gender|sex|ethnicity|race|religion|diagnosis|sexual_orientation'],
  ] if held_as in kinds and re.search('(^|_)(' ~ pattern ~ ')' ~ qualifiers ~ '$', words) %}
    {{ return({'category': category, 'confidence': confidence}) }}
  {% endfor %}
  {% if held_as == 'text' and words in ['name', 'display_name'] and re.search('(^|_)' ~ person ~ 's?$', dex.name_words(relation.name)) %}
    {{ return({'category': 'name', 'confidence': 0.8}) }}
  {% endif %}
  {{ return(none) }}
{% endmacro %}


{# [category, a cheap test that most other values fail, pattern]. The patterns suit RE2 and POSIX alike. #}
{% macro personal_shapes() %}
  {% set edge, digits = '(^|[^0-9A-Za-z.-])', 'length(%s) >= 10' %}
  {% set end = '($|[^0-9A-Za-z-])' %}
  {{ return([
    ['email', "%s like '%%@%%'", '[A-Za-z0-9._+-]+@[A-Za-z0-9-]+([.][A-Za-z0-9-]+)*[.][A-Za-z]{2,}'],
    ['government_id', digits, edge ~ '[0-9]{3}-[0-9]{2}-[0-9]{4}' ~ end],
    ['financial', digits, edge ~ '([3-6][0-9]{3}[ -]?[0-9]{4}[ -]?[0-9]{4}[ -]?[0-9]{3,4}|[A-Z]{2}[0-9]{2}( ?[A-Z0-9]{4})( ?[0-9]{4}){2,5}( ?[0-9]{1,3})?)' ~ end],
    ['phone', digits, edge ~ '([+][0-9]{1,3}[ .-]?[(]?[0-9]{1,4}[)]?([ .-]?[0-9]){6,10}|[(]?[0-9]{3}[)]?[ .-][0-9]{3}[ .-][0-9]{4})' ~ end],
    ['network', "%s like '%%.%%.%%.%%'", '^([0-9]{1,3}[.]){3}[0-9]{1,3}$'],
    ['address', digits, '[0-9]+ [A-Za-z. ]+ (Street|St|Avenue|Ave|Road|Rd|Lane|Ln|Drive|Dr|Boulevard|Blvd|Way|Court|Ct)([^A-Za-z]|$)'],
  ]) }}
{% endmacro %}


{# Appends what counts, in the warehouse, the values of each personal shape. #}
{% macro add_shape_counts(dialect, column, alias, inputs, fields) %}
  {% set text, cases = dialect.text % column.sql, [] %}
  {% for category, guard, pattern in dex.personal_shapes() %}
    {% do cases.append('when ' ~ guard % text ~ ' and ' ~ dialect.matches % (text, pattern) ~ ' then ' ~ loop.index) %}
    {% do fields.append([column.setdefault('shapes', {}), category, 'count', 'count(case when ' ~ alias ~ '_shape = ' ~ loop.index ~ ' then 1 end)']) %}
  {% endfor %}
  {% do inputs.append('case ' ~ cases | join(' ') ~ ' end as ' ~ alias ~ '_shape') %}
{% endmacro %}
